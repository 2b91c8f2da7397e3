import { posix } from 'node:path';
import { z } from 'zod';
import { count } from '../../../drivers/core/text.ts';
import { REPORTS, type Coverage } from './coverage.ts';
import type { Document } from './documents.ts';
import type { Finding } from './finding.ts';
import { resolve } from './paths.ts';
import type { Package, Repo } from './repo.ts';

export const FLOORS_FILE = 'testing/floors.json';

const floorSchema = z.strictObject({
  testFiles: z.int().min(0).optional(),
  lineCoveragePct: z.number().min(0).max(100).optional(),
});
export type Floor = z.infer<typeof floorSchema>;
/** By the folder or the name of a package. */
export type Floors = Record<string, Floor>;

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

const packageAt = ({ packages }: Repo, key: string): Package | undefined =>
  packages.find(({ dir }) => dir === resolve('.', key.replaceAll('\\', '/'))) ??
  packages.find(({ name }) => name === key);

const keyOf = (repo: Repo, floors: Floors, owner: Package): string | undefined =>
  Object.keys(floors).find((key) => packageAt(repo, key) === owner);

export function floorOf(repo: Repo, floors: Floors, owner: Package): Floor | undefined {
  const key = keyOf(repo, floors, owner);
  return key === undefined ? undefined : floors[key];
}

/** Without `coverage`, only the test files are counted. */
export function checkFloors(
  repo: Repo,
  floors: Document<Floors>,
  coverage?: Map<Package, Coverage>,
): Finding[] {
  return Object.entries(floors.value).flatMap(([key, { testFiles = 0, lineCoveragePct = 0 }]) => {
    const owner = packageAt(repo, key);
    const finding = (field: string, message: string): Finding[] => [
      { kind: 'floor', ...floors.at(key, field), message: `${key} ${message}`, workspace: owner?.dir },
    ];
    if (!owner) return finding('', 'has a floor, but is no package of this repository');
    const measured = coverage?.get(owner);
    const found: Finding[] = [];
    if (owner.tests.length < testFiles)
      found.push(
        ...finding(
          'testFiles',
          `has ${count(owner.tests.length, 'test file')}, below its floor of ${testFiles}`,
        ),
      );
    if (measured && measured.pct < lineCoveragePct)
      found.push(
        ...finding(
          'lineCoveragePct',
          `covers ${measured.pct}% of its lines, below its floor of ${lineCoveragePct}% (${measured.report})`,
        ),
      );
    if (coverage && !measured && lineCoveragePct > 0) {
      const places = REPORTS.map((name) => posix.join(owner.dir, name)).join(', ');
      found.push(
        ...finding(
          'lineCoveragePct',
          `has a coverage floor, but no report (${places}). Run its tests with coverage first, or pass --no-coverage`,
        ),
      );
    }
    return found;
  });
}

export function raised(repo: Repo, floors: Floors, coverage?: Map<Package, Coverage>): Floors {
  const next = { ...floors };
  for (const owner of repo.packages.filter(({ tests }) => tests.length > 0)) {
    const key = keyOf(repo, floors, owner) ?? owner.dir;
    const { testFiles = 0, lineCoveragePct = 0 } = floors[key] ?? {};
    next[key] = {
      testFiles: Math.max(testFiles, owner.tests.length),
      lineCoveragePct: Math.max(lineCoveragePct, Math.floor((coverage?.get(owner)?.pct ?? 0) / 5) * 5),
    };
  }
  return next;
}

/** A floor that is gone was lowered to nothing. */
export function loweredSince(repo: Repo, before: Floors, now: Document<Floors>, ref: string): Finding[] {
  return Object.entries(before).flatMap(([key, old]) => {
    const owner = packageAt(repo, key);
    const current = (owner && keyOf(repo, now.value, owner)) ?? key;
    return (['testFiles', 'lineCoveragePct'] as const).flatMap((field) => {
      const [from, to] = [old[field] ?? 0, now.value[current]?.[field]];
      const message = `${key}: ${field} was ${from} at ${ref}, and is ${to ?? 'gone'} now`;
      return (to ?? 0) < from
        ? [{ kind: 'lowered', ...now.at(current, field), message, workspace: owner?.dir }]
        : [];
    });
  });
}
