import { existsSync, statSync } from 'node:fs';
import path, { posix } from 'node:path';
import { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { jsonDocument, readText } from './repo/documents.ts';
import { fromDisk, resolve } from './repo/paths.ts';
import type { Package, Repo } from './repo/repo.ts';

interface Lines {
  total: number;
  covered: number;
}

/** The line coverage of each package, and the report that gives it. */
export type Coverage = Map<Package, { pct: number; report: string }>;

export const REPORTS = ['coverage/coverage-summary.json', 'coverage/lcov.info', 'lcov.info'];

const summarySchema = z.record(
  z.string(),
  z.looseObject({ lines: z.looseObject({ total: z.number(), covered: z.number() }) }),
);

function readLcov(report: string, text: string): [string, Lines][] {
  // Reports that were joined name a file more than once: a line is covered if any of them covers it.
  const files = new Map<string, Lines & { hits: Map<string, boolean> }>();
  let current;
  const lines = text.trimEnd().split('\n');
  for (const [index, line] of lines.map((one) => one.trim()).entries()) {
    const [, key, value = ''] = /^(SF|DA|LF|LH):(.*)/.exec(line) ?? [];
    const [number = '', hits] = value.split(',');
    if (line === 'end_of_record') current = undefined;
    else if (key === 'SF') {
      current = files.get(value) ?? { total: 0, covered: 0, hits: new Map<string, boolean>() };
      files.set(value, current);
    } else if (!key) continue;
    else if (!current || !(key === 'DA' ? /^\d+,-?\d/ : /^\d+$/).test(value))
      throw new UsageError(`${report}:${index + 1}: not valid lcov: "${line}".`);
    else if (key === 'DA') current.hits.set(number, Number(hits) > 0 || current.hits.get(number) === true);
    else current[key === 'LF' ? 'total' : 'covered'] = Number(value);
  }
  if (files.size === 0 && text.replace(/^TN:.*/gm, '').trim())
    throw new UsageError(`${report}:1: not an lcov report.`);
  if (current) throw new UsageError(`${report}:${lines.length}: the report is cut short.`);
  // A file's own totals count only where it does not list all its lines.
  return [...files].map(([name, { hits, ...stated }]) => {
    const counted = { total: hits.size, covered: [...hits.values()].filter(Boolean).length };
    return [name, hits.size < stated.total || hits.size === 0 ? stated : counted];
  });
}

function readReport(root: string, report: string): [string, Lines][] {
  const text = readText(root, report);
  if (text === undefined) throw new UsageError(`--coverage: ${report} is not a file.`);
  if (!report.endsWith('.json')) return readLcov(report, text);
  const entries = Object.entries(jsonDocument(report, text, summarySchema).value);
  const files = entries.filter(([name]) => name !== 'total' || entries.length === 1);
  return files.map(([name, { lines }]) => [name, lines]);
}

/** A report may come from another machine, so an absolute path is known by its longest ending that is a file here. */
function locate(repo: Repo, home: string, given: string): string | undefined {
  const parts = given.replaceAll('\\', '/').split('/');
  const isAbsolute = path.win32.isAbsolute(given);
  const endings = isAbsolute ? parts.map((_, index) => parts.slice(index + 1).join('/')) : [parts.join('/')];
  return endings
    .flatMap((ending) => [resolve(home, ending), posix.normalize(ending)])
    .find((file) => repo.files.has(file));
}

/** Line coverage by package: from the reports that are given, or else from those in the usual places. */
export function readCoverage(repo: Repo, wanted: (owner: Package) => boolean, given?: string[]): Coverage {
  const age = (file: string): number => statSync(path.join(repo.root, file)).mtimeMs;
  // The root comes first, so that a package's own report replaces its share of the root's.
  const reports =
    given?.map((file) => fromDisk(repo.root, file)) ??
    repo.packages
      .filter((owner) => wanted(owner) || (owner.dir === '.' && repo.packages.some(wanted)))
      .flatMap(({ dir }) =>
        REPORTS.map((name) => posix.join(dir, name))
          .filter((file) => existsSync(path.join(repo.root, file)))
          .sort((a, b) => age(b) - age(a))
          .slice(0, 1),
      );
  const tests = new Set(repo.tests);
  const coverage: Coverage = new Map();
  for (const report of reports) {
    const home = repo.owner(report);
    const sums = new Map<Package, Lines>();
    for (const [name, { total, covered }] of readReport(repo.root, report)) {
      const file = locate(repo, home.dir, name);
      const guess = path.win32.isAbsolute(name) ? fromDisk(repo.root, name) : resolve(home.dir, name);
      const owner = repo.owner(file ?? guess);
      // node:test counts the tests themselves, and whatever they load from other packages.
      if (tests.has(file ?? '') || (file && home.dir !== '.' && owner !== home)) continue;
      const key = home.dir === '.' ? owner : home;
      const sum = sums.get(key) ?? { total: 0, covered: 0 };
      sums.set(key, { total: sum.total + total, covered: sum.covered + covered });
    }
    for (const [owner, { total, covered }] of sums)
      if (total > 0) coverage.set(owner, { pct: Math.floor((10_000 * covered) / total) / 100, report });
  }
  return coverage;
}
