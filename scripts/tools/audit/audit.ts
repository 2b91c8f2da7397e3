import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { askGit, resolveCommit } from '../../../drivers/core/git.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { count } from '../../../drivers/core/text.ts';
import { readCoverage } from './coverage.ts';
import { TITLES, type Finding } from './finding.ts';
import { checkFloors, findFloor, findLowered, FLOORS_FILE, floorsSchema, raiseFloors } from './floors.ts';
import type { Gate } from './follow/workflow-files.ts';
import { findOrphans } from './orphans.ts';
import { jsonDocument, readOptional, type Document } from './repo/documents.ts';
import { findRoot, readRepo, type Package } from './repo/repo.ts';
import { rateMaturity, updateTable, type Row } from './table.ts';
import {
  BASELINE_FILE,
  baselineSchema,
  checkTime,
  findGrown,
  findUnexcused,
  listBreaches,
  toBaseline,
} from './time-policy.ts';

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

/** A JSON file as it was at the base. Nothing if it was not there yet. */
async function readAtBase<T>(
  root: string,
  base: string,
  file: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const commit = await resolveCommit(root, base);
  const advice = 'Fetch it first. actions/checkout needs "fetch-depth: 0".';
  if (!commit) throw new UsageError(`--base: "${base}" is not a commit in ${root}.`, advice);
  const text = await askGit(root, 'cat-file', 'blob', `${commit}:./${file}`);
  return text === undefined ? undefined : jsonDocument(`${base}:${file}`, text, schema).value;
}

export async function audit(dir: string, flags: AuditFlags = {}): Promise<Audit> {
  checkFlags(flags);
  const root = await findRoot(dir);
  const notes: string[] = [];
  const store = async <T>(file: string, schema: z.ZodType<T>, value: object): Promise<Document<T>> => {
    await mkdir(path.dirname(path.join(root, file)), { recursive: true });
    await writeJson(path.join(root, file), value);
    notes.push(`Wrote ${file}.`);
    return readOptional(root, file, schema);
  };

  // Everything is read before anything is written.
  let floors = readOptional(root, FLOORS_FILE, floorsSchema);
  let baseline = readOptional(root, BASELINE_FILE, baselineSchema, toBaseline([]));
  if (flags.adopt && existsSync(path.join(root, BASELINE_FILE)))
    throw new UsageError(`${BASELINE_FILE} exists already, and may only shrink.`, 'Use --update.');
  const base =
    flags.base === undefined
      ? undefined
      : {
          ref: flags.base,
          floors: await readAtBase(root, flags.base, FLOORS_FILE, floorsSchema),
          baseline: await readAtBase(root, flags.base, BASELINE_FILE, baselineSchema),
        };
  const repo = await readRepo(root);
  const orphans = findOrphans(repo, { pr: flags.prWorkflow, release: flags.releaseWorkflow });
  const { time, unparsed } = checkTime(repo, orphans.suites);
  const measured = (owner: Package): boolean =>
    flags.update ?? Boolean(findFloor(repo, floors.value, owner)?.lineCoveragePct);
  const coverage = flags.coverage === false ? undefined : readCoverage(repo, measured, flags.coverage);

  const raised = flags.update ? raiseFloors(repo, floors.value, coverage) : floors.value;
  if (JSON.stringify(raised) !== JSON.stringify(floors.value))
    floors = await store(FLOORS_FILE, floorsSchema, { schemaVersion: 1, ...raised });
  const fresh = flags.adopt ? [] : findUnexcused(baseline.value, time);
  const excused = time.filter((finding) => !fresh.includes(finding));
  const slack = findUnexcused(toBaseline(excused), listBreaches(baseline.value)).length;
  // While a breach is not excused, the entry that it outgrew is kept for it.
  const shrinks = slack > 0 && fresh.length === 0;
  if (flags.adopt ?? (flags.update && shrinks && unparsed.length === 0))
    baseline = await store(BASELINE_FILE, baselineSchema, toBaseline(excused));
  else if (shrinks)
    notes.push(
      `${count(slack, 'entry', 'entries')} of ${BASELINE_FILE} can go or shrink. --update locks that in.`,
    );
  const lowered = [
    ...(base?.floors ? findLowered(repo, base.floors, floors, base.ref) : []),
    ...(base?.baseline ? findGrown(base.baseline, baseline, base.ref) : []),
  ];

  const rows = repo.packages
    .filter(
      ({ dir, member, tests }) => member || tests.length > 0 || (dir === '.' && repo.members.length === 0),
    )
    .map((owner): Row => ({
      dir: owner.dir,
      name: owner.name,
      member: owner.member,
      testFiles: owner.tests.length,
      pr: orphans.gating(owner, 'pr'),
      release: orphans.gating(owner, 'release'),
      floor: findFloor(repo, floors.value, owner),
      lineCoveragePct: coverage?.get(owner)?.pct,
      timeBreaches: time.filter(({ workspace }) => workspace === owner.dir).length,
    }));
  const drift = flags.table ? await updateTable(root, flags.table, rows, flags.check) : [];
  const [allowed, refused] = flags.allowLower ? [lowered, []] : [[], lowered];
  const all = [orphans.findings, checkFloors(repo, floors, coverage), refused, fresh, unparsed, drift].flat();
  const findings = Object.keys(TITLES).flatMap((kind) => all.filter((finding) => finding.kind === kind));
  const verdict = findings.length > 0 ? 'failed' : 'passed';
  const workspaces = rows.map((row) => ({ ...row, level: rateMaturity(row) }));
  return {
    verdict,
    workflows: orphans.workflows,
    workspaces,
    findings,
    allowed,
    excused: excused.length,
    notes,
  };
}
