import { mkdir, realpath } from 'node:fs/promises';
import path from 'node:path';
import type { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory } from '../../../drivers/core/files.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { count } from '../../../drivers/core/text.ts';
import { BASELINE_FILE, baselineOf, baselineSchema, beyond, breachesOf, grownSince } from './baseline.ts';
import { readCoverage } from './coverage.ts';
import { jsonDocument, readDocument, type Document } from './documents.ts';
import { KINDS, type Finding } from './finding.ts';
import { checkFloors, floorOf, FLOORS_FILE, floorsSchema, loweredSince, raised } from './floors.ts';
import { textAt } from './git.ts';
import { findOrphans } from './orphans.ts';
import { readRepo, type Package } from './repo.ts';
import { readSettings } from './settings.ts';
import { Sources } from './sources.ts';
import { declaresTests } from './syntax.ts';
import { levelOf, placeTable, type Row } from './table.ts';
import { checkTime } from './time-policy.ts';
import type { Gate } from './workflow-files.ts';

export interface AuditFlags {
  prWorkflow?: string[];
  releaseWorkflow?: string[];
  /** Reports to read, or false for none. */
  coverage?: string[] | false;
  base?: string;
  allowLower?: boolean;
  update?: boolean;
  adopt?: boolean;
  table?: string;
  check?: boolean;
  json?: boolean;
}

export interface Audit {
  verdict: 'passed' | 'failed';
  workflows: Record<Gate, string[]>;
  workspaces: (Row & { level: string })[];
  findings: Finding[];
  /** What was lowered, and --allow-lower let through. */
  allowed: Finding[];
  /** How many breaches the baseline excuses. */
  excused: number;
  notes: string[];
}

function checkFlags({ check, table, update, adopt, allowLower, base }: AuditFlags): void {
  if (check && !table) throw new UsageError('--check needs --table, which names the file to check.');
  if (check && (update ?? adopt))
    throw new UsageError('--check writes nothing, so it does not go with --update or --adopt.');
  if (allowLower && !base) throw new UsageError('--allow-lower needs --base, which says what is lower.');
}

export async function audit(dir: string, flags: AuditFlags = {}): Promise<Audit> {
  checkFlags(flags);
  if (!(await isDirectory(dir))) throw new UsageError(`"${dir}" is not a folder.`);
  const root = await realpath(dir);
  const notes: string[] = [];
  const stored = <T>(file: string, schema: z.ZodType<T>, empty: string): Document<T> =>
    readDocument(root, file, schema) ?? jsonDocument(file, empty, schema);
  const store = async (file: string, value: object): Promise<void> => {
    await mkdir(path.dirname(path.join(root, file)), { recursive: true });
    await writeJson(path.join(root, file), value);
    notes.push(`Wrote ${file}.`);
  };
  const atBase = async <T>(file: string, schema: z.ZodType<T>): Promise<T | undefined> => {
    const text = flags.base === undefined ? undefined : await textAt(root, flags.base, file);
    return text === undefined ? undefined : jsonDocument(`${flags.base ?? ''}:${file}`, text, schema).value;
  };

  // Everything is read before anything is written.
  const settings = readSettings(root);
  const noBaseline = JSON.stringify(baselineOf([]));
  let floors = stored(FLOORS_FILE, floorsSchema, '{}');
  let baseline = stored(BASELINE_FILE, baselineSchema, noBaseline);
  if (flags.adopt && readDocument(root, BASELINE_FILE, baselineSchema))
    throw new UsageError(`${BASELINE_FILE} exists already, and may only shrink.`, 'Use --update.');
  const oldFloors = await atBase(FLOORS_FILE, floorsSchema);
  const oldBaseline = await atBase(BASELINE_FILE, baselineSchema);
  const sources = new Sources(root);
  const repo = await readRepo(root, settings.value.ignore, (file) => {
    const program = /\b(describe|suite|it|test)[\w.]*\(\s*['"`[]/.test(sources.text(file) ?? '')
      ? sources.program(file)
      : undefined;
    return program !== undefined && declaresTests(program);
  });
  const orphans = findOrphans(repo, sources, settings, {
    pr: flags.prWorkflow,
    release: flags.releaseWorkflow,
  });
  const { time, unparsed } = checkTime(repo, orphans.suites, settings.value.integration);
  const measured = (owner: Package): boolean =>
    flags.update ?? Boolean(floorOf(repo, floors.value, owner)?.lineCoveragePct);
  const coverage = flags.coverage === false ? undefined : readCoverage(repo, measured, flags.coverage);

  const next = flags.update ? raised(repo, floors.value, coverage) : floors.value;
  if (JSON.stringify(next) !== JSON.stringify(floors.value)) {
    await store(FLOORS_FILE, { schemaVersion: 1, ...next });
    floors = stored(FLOORS_FILE, floorsSchema, '{}');
  }
  const fresh = flags.adopt ? [] : beyond(baseline.value, time);
  const excused = time.filter((finding) => !fresh.includes(finding));
  const slack = beyond(baselineOf(excused), breachesOf(baseline.value)).length;
  // While a breach is not excused, the entry that it outgrew is kept for it.
  if (flags.adopt ?? (flags.update && slack > 0 && fresh.length + unparsed.length === 0)) {
    await store(BASELINE_FILE, baselineOf(excused));
    baseline = stored(BASELINE_FILE, baselineSchema, noBaseline);
  } else if (slack > 0 && fresh.length === 0)
    notes.push(
      `${count(slack, 'entry', 'entries')} of ${BASELINE_FILE} can go or shrink. --update locks that in.`,
    );

  const lowered = [
    ...loweredSince(repo, oldFloors ?? {}, floors, flags.base ?? ''),
    ...(oldBaseline ? grownSince(oldBaseline, baseline, flags.base ?? '') : []),
  ];
  const rows = [...orphans.gating]
    .filter(
      ([{ dir, member, tests }]) =>
        member || tests.length > 0 || (dir === '.' && !repo.packages.some((one) => one.member)),
    )
    .map(([owner, gating]): Row => ({
      ...{ dir: owner.dir, name: owner.name, member: owner.member, testFiles: owner.tests.length, ...gating },
      floor: floorOf(repo, floors.value, owner),
      lineCoveragePct: coverage?.get(owner)?.pct,
      timeBreaches: time.filter(({ workspace }) => workspace === owner.dir).length,
    }));
  const findings = [
    ...[...orphans.findings, ...checkFloors(repo, floors, coverage), ...(flags.allowLower ? [] : lowered)],
    ...[
      ...fresh,
      ...unparsed,
      ...(flags.table ? await placeTable(root, flags.table, rows, flags.check ?? false) : []),
    ],
  ].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  return {
    verdict: findings.length > 0 ? 'failed' : 'passed',
    workflows: orphans.workflows,
    workspaces: rows.map((row) => ({ ...row, level: levelOf(row) })),
    findings,
    allowed: flags.allowLower ? lowered : [],
    excused: excused.length,
    notes,
  };
}
