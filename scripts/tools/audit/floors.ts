import { posix } from 'node:path';
import { z } from 'zod';
import { count } from '../../../drivers/core/text.ts';
import { REPORTS, type Coverage } from './coverage.ts';
import type { Document } from './repo/documents.ts';
import type { Finding } from './finding.ts';
import { resolve } from './repo/paths.ts';
import type { Package, Repo } from './repo/repo.ts';

export const FLOORS_FILE = 'testing/floors.json';

const floorSchema = z.strictObject({
  testFiles: z.int().min(0).optional(),
  lineCoveragePct: z.number().min(0).max(100).optional(),
});
export type Floor = z.infer<typeof floorSchema>;
/** By the folder or the name of a package. */
type Floors = Record<string, Floor>;

export const floorsSchema: z.ZodType<Floors> = z.preprocess(
  (file, context) => {
    if (typeof file !== 'object' || !file || Array.isArray(file)) return file;
    const { schemaVersion = 1, ...floors } = file as Record<string, unknown>;
    if (schemaVersion !== 1)
      context.addIssue({ code: 'custom', path: ['schemaVersion'], message: 'only 1 is known' });
    return floors;
  },
  z.record(z.string(), floorSchema),
);

const findPackage = ({ packages }: Repo, key: string): Package | undefined =>
  packages.find(({ dir }) => dir === resolve('.', key.replaceAll('\\', '/'))) ??
  packages.find(({ name }) => name === key);

const findKey = (repo: Repo, floors: Floors, owner: Package): string | undefined =>
  Object.keys(floors).find((key) => findPackage(repo, key) === owner);

export function findFloor(repo: Repo, floors: Floors, owner: Package): Floor | undefined {
  const key = findKey(repo, floors, owner);
  return key === undefined ? undefined : floors[key];
}

/** Without `coverage`, only the test files are counted. */
export function checkFloors(repo: Repo, floors: Document<Floors>, coverage?: Coverage): Finding[] {
  const findings: Finding[] = [];
  for (const [key, { testFiles = 0, lineCoveragePct: pct = 0 }] of Object.entries(floors.value)) {
    const owner = findPackage(repo, key);
    const add = (field: string, message: string): void => {
      findings.push({
        kind: 'floor',
        ...floors.at(key, field),
        message: `${key} ${message}`,
        workspace: owner?.dir,
      });
    };
    if (!owner) add('', 'has a floor, but is no package of this repository');
    else if (owner.tests.length < testFiles)
      add('testFiles', `has ${count(owner.tests.length, 'test file')}, below its floor of ${testFiles}`);
    if (!owner || !coverage || pct === 0) continue;
    const found = coverage.get(owner);
    const usual = REPORTS.map((name) => posix.join(owner.dir, name)).join(', ');
    const advice = 'Run its tests with coverage first, or pass --no-coverage';
    if (!found) add('lineCoveragePct', `has a coverage floor, but no report (${usual}). ${advice}`);
    else if (found.pct < pct)
      add(
        'lineCoveragePct',
        `covers ${found.pct}% of its lines, below its floor of ${pct}% (${found.report})`,
      );
  }
  return findings;
}

export function raiseFloors(repo: Repo, floors: Floors, coverage?: Coverage): Floors {
  const next = { ...floors };
  for (const owner of repo.packages.filter(({ tests }) => tests.length > 0)) {
    const key = findKey(repo, floors, owner) ?? owner.dir;
    const { testFiles = 0, lineCoveragePct = 0 } = floors[key] ?? {};
    next[key] = {
      testFiles: Math.max(testFiles, owner.tests.length),
      lineCoveragePct: Math.max(lineCoveragePct, Math.floor((coverage?.get(owner)?.pct ?? 0) / 5) * 5),
    };
  }
  return next;
}

/** A floor that is gone was lowered to nothing. */
export function findLowered(repo: Repo, before: Floors, now: Document<Floors>, ref: string): Finding[] {
  return Object.entries(before).flatMap(([key, old]) => {
    const owner = findPackage(repo, key);
    const current = (owner && findKey(repo, now.value, owner)) ?? key;
    return (['testFiles', 'lineCoveragePct'] as const).flatMap((field) => {
      const [from, to] = [old[field] ?? 0, now.value[current]?.[field]];
      const message = `${key}: ${field} was ${from} at ${ref}, and is ${to ?? 'gone'} now`;
      if ((to ?? 0) >= from) return [];
      return { kind: 'lowered', ...now.at(current, field), message, workspace: owner?.dir };
    });
  });
}
