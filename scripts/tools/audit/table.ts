import { mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { markdownTable } from 'markdown-table';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory } from '../../../drivers/core/files.ts';
import { count, printable } from '../../../drivers/core/text.ts';
import type { Finding } from './finding.ts';
import type { Floor } from './floors.ts';
import type { Gating } from './orphans.ts';
import { readText } from './repo/documents.ts';
import { fromDisk } from './repo/paths.ts';

export interface Row {
  dir: string;
  name?: string;
  member: boolean;
  testFiles: number;
  pr: Gating;
  release: Gating;
  floor?: Floor;
  lineCoveragePct?: number;
  /** With those that the baseline excuses. */
  timeBreaches: number;
}

const [START, END] = ['<!-- audit:start -->', '<!-- audit:end -->'];

/** Measured coverage is left out: it moves with every commit, and the table would always drift. */
export function rateMaturity({ testFiles, pr, release, floor, timeBreaches }: Row): string {
  if (testFiles === 0) return 'L0 no tests';
  if (pr.gated + release.gated === 0) return pr.unknown + release.unknown > 0 ? 'L1 unknown' : 'L1 ungated';
  if (pr.status !== 'gated' || release.status !== 'gated') return 'L2 partly gated';
  return floor?.testFiles && floor.lineCoveragePct && timeBreaches === 0 ? 'L4 held' : 'L3 gated';
}

export function renderTable(rows: Row[]): string[] {
  const escaped = (text: string): string =>
    printable(text)
      .replace(/[\\`*_[\]<>|&~]/g, '\\$&')
      .replace(/\s+/g, ' ');
  const gate = ({ status, gated }: Gating, total: number): string =>
    status === 'no-tests' ? '' : gated > 0 && gated < total ? `${gated} of ${total}` : status;
  const head = ['Workspace', 'Level', 'Test files', 'PR', 'Release', 'Floor', 'Time breaches'];
  const body = rows.map((row) => [
    escaped(row.dir === '.' ? `${row.name ?? ''} (root)`.trim() : row.dir),
    rateMaturity(row),
    String(row.testFiles),
    ...[row.pr, row.release].map((gating) => gate(gating, row.testFiles)),
    row.floor ? `${count(row.floor.testFiles ?? 0, 'file')}, ${row.floor.lineCoveragePct ?? 0}%` : '',
    String(row.timeBreaches),
  ]);
  return markdownTable([head, ...body]).split('\n');
}

/** Writes the table between the markers, or with `check` only says where it differs. */
export async function updateTable(
  root: string,
  given: string,
  rows: Row[],
  check = false,
): Promise<Finding[]> {
  const target = path.resolve(root, given);
  const file = fromDisk(root, target);
  if (await isDirectory(target)) throw new UsageError(`--table: "${given}" is a folder.`);
  const existing = readText(root, file);
  const drift = (line: number, what: string): Finding[] => [
    { kind: 'drift', file, line, message: `the maturity table ${what}. Write it again, without --check` },
  ];
  if (existing === undefined && check) return drift(1, 'is missing');
  const lines = (existing ?? `${START}\n${END}\n`).split(/(?<=\n)/);
  const start = lines.findIndex((line) => line.trim() === START);
  const end = lines.findIndex((line, index) => index > start && line.trim() === END);
  if (start < 0 || end < 0)
    throw new UsageError(
      `${file} has no place for the table.`,
      `Add the lines ${START} and ${END}, in that order.`,
    );

  const table = renderTable(rows);
  // A formatter may pad and escape the cells in its own way.
  const bare = (line = ''): string => line.replace(/[\s\\]/g, '').replace(/:?-+:?/g, '-');
  const present = [...lines.entries()].slice(start + 1, end).filter(([, line]) => line.trim());
  const differs = [...table, ''].findIndex((line, index) => bare(line) !== bare(present[index]?.[1]));
  if (differs < 0) return [];
  if (check) return drift((present[differs]?.[0] ?? end) + 1, 'is out of date');

  const eol = lines[start]?.endsWith('\r\n') ? '\r\n' : '\n';
  lines.splice(start + 1, end - start - 1, ['', ...table, '', ''].join(eol));
  const bytes = existing === undefined ? Buffer.alloc(0) : await readFile(target);
  const mark = bytes.subarray(0, 3).toString() === '\uFEFF' ? '\uFEFF' : '';
  if (!bytes.equals(Buffer.from(mark + (existing ?? ''))))
    throw new UsageError(
      `${file} is not UTF-8, and writing it would change its other text.`,
      'Save it as UTF-8.',
    );
  await mkdir(path.dirname(target), { recursive: true });
  await writeFile(target, mark + lines.join(''));
  return [];
}
