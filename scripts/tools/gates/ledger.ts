// The ledger: one line for each try of a lane, kept in a file or in a branch, and the history of runs that it gives.
import { appendFile, mkdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { Blocked, UsageError } from '../../../drivers/core/errors.ts';
import { runGit } from '../../../drivers/core/git.ts';
import { parseJson, readTextIfPresent } from '../../../drivers/core/json.ts';
import { tail } from '../../../drivers/core/text.ts';
import type { StoredEvidence } from './evidence.ts';

const recordSchema = z.object({
  schemaVersion: z.literal(1),
  laneId: z.string(),
  /** Of the workflow run. A lane's first try and its re-run share it. */
  runId: z.string(),
  trigger: z.string(),
  /** Null for a lane that left no evidence. */
  startedAt: z.iso.datetime().nullable(),
  endedAt: z.iso.datetime(),
  verdict: z.enum(['passed', 'failed', 'blocked']),
  rehearsal: z.boolean(),
  partial: z.boolean(),
  /** `hard` marks what no quarantine hides. No message is kept, since the ledger outlives every artifact. */
  failures: z.array(z.object({ class: z.string(), check: z.string().optional(), hard: z.boolean() })),
  /** How many failures were on record as known defects. */
  known: z.number().optional(),
});
export type LedgerRecord = z.infer<typeof recordSchema>;

/** A set-up error, an interrupt or a leaked secret. Only a failure inside a test, after the install, is none of those. */
function isHard({ kind, check = '', test }: StoredEvidence['failures'][number]): boolean {
  return kind !== 'failed' || !test || check.startsWith('install.') || check === 'teardown.secrets';
}

export function toRecord(evidence: StoredEvidence): LedgerRecord {
  const { lane, laneId = lane, ci, startedAt, durationMs, verdict, rehearsal, partial, failures } = evidence;
  return {
    schemaVersion: 1,
    laneId,
    runId: ci?.runId ?? startedAt,
    trigger: ci?.event ?? 'local',
    startedAt,
    endedAt: new Date(Date.parse(startedAt) + durationMs).toISOString(),
    verdict,
    rehearsal,
    partial,
    failures: failures.map((one) => ({ class: one.class, check: one.check, hard: isHard(one) })),
    ...(evidence.known?.length && { known: evidence.known.length }),
  };
}

/** Without this, a night on which every job died would leave the night before as the newest. */
export function absence(laneId: string, run: { runId: string; event: string }, now: number): LedgerRecord {
  return {
    schemaVersion: 1,
    laneId,
    runId: run.runId,
    trigger: run.event,
    startedAt: null,
    endedAt: new Date(now).toISOString(),
    verdict: 'blocked',
    rehearsal: false,
    partial: false,
    failures: [{ class: 'red', hard: true }],
  };
}

interface Store {
  where: string;
  /** Empty when there is no ledger yet. */
  text: string;
  /** False when another run has added to it since it was opened. Nothing is written then. */
  append(more: string): Promise<boolean>;
}

const FILE_IN_BRANCH = 'ledger.jsonl';
const IDENTITY = ['-c', 'user.name=platform-e2e', '-c', 'user.email=platform-e2e@example.invalid'];

async function git(args: string[], input?: string): Promise<string> {
  const { exitCode, stdout, stderr } = await runGit('.', [...IDENTITY, ...args], input);
  if (exitCode === 0) return stdout;
  throw new Blocked(
    `git ${args[0] ?? ''} failed on the ledger's branch: ${tail(stderr, 3)}`,
    'Check the remote "origin" and the rights to it, and run this again.',
  );
}

/** By plumbing, which leaves the checkout alone. The push is not forced, so it cannot lose what another run added. */
async function openBranch(branch: string): Promise<Store> {
  const ref = `refs/heads/${branch}`;
  const readHead = async (): Promise<string> =>
    (await git(['ls-remote', 'origin', ref])).split('\t')[0] ?? '';
  const parent = await readHead();
  if (parent) await git(['fetch', '--quiet', '--no-tags', 'origin', ref]);
  if (parent && (await git(['ls-tree', '--full-tree', '--name-only', parent])).trim() !== FILE_IN_BRANCH)
    throw new UsageError(`--branch: ${branch} holds other files than ${FILE_IN_BRANCH}, so it is no ledger.`);
  const text = parent && (await git(['cat-file', 'blob', `${parent}:${FILE_IN_BRANCH}`]));
  const append = async (more: string): Promise<boolean> => {
    const blob = await git(['hash-object', '-w', '--stdin'], text + more);
    const tree = await git(['mktree'], `100644 blob ${blob.trim()}\t${FILE_IN_BRANCH}\n`);
    const parents = parent ? ['-p', parent] : [];
    const commit = await git(['commit-tree', tree.trim(), ...parents, '-m', 'Add results']);
    try {
      await git(['push', '--quiet', '--no-verify', 'origin', `${commit.trim()}:${ref}`]);
      return true;
    } catch (error) {
      if ((await readHead()) === parent) throw error;
      return false;
    }
  };
  return { where: `${branch}:${FILE_IN_BRANCH}`, text, append };
}

async function openFile(file?: string): Promise<Store> {
  if (!file) throw new UsageError('This gate needs the ledger.', 'Give --branch NAME or --ledger FILE.');
  const append = async (more: string): Promise<boolean> => {
    await mkdir(path.dirname(file), { recursive: true });
    await appendFile(file, more);
    return true;
  };
  return { where: file, text: (await readTextIfPresent(file)) ?? '', append };
}

interface Ledger {
  where: string;
  records: LedgerRecord[];
  /** The numbers of lines that a write left unfinished. */
  torn: number[];
  /** Appends the records that it lacks, and returns those. Call it once. */
  add(given: readonly LedgerRecord[]): Promise<LedgerRecord[]>;
}

export async function openLedger(flags: { ledger?: string; branch?: string }): Promise<Ledger> {
  const store = await (flags.branch ? openBranch(flags.branch) : openFile(flags.ledger));
  const records: LedgerRecord[] = [];
  const torn: number[] = [];
  for (const [index, line] of store.text.split('\n').entries()) {
    const parsed = parseJson(line, recordSchema);
    if (parsed.ok) records.push(parsed.value);
    else if (line.startsWith('{') && !parseJson(line, z.unknown()).ok) torn.push(index + 1);
    else if (line.trim()) throw new UsageError(`${store.where}: line ${index + 1}: ${parsed.why}.`);
  }
  const add: Ledger['add'] = async (given) => {
    const key = ({ laneId, runId, startedAt }: LedgerRecord): string =>
      JSON.stringify([laneId, runId, startedAt]);
    const known = new Set(records.map(key));
    const added = given.filter((record) => !known.has(key(record)) && known.add(key(record)));
    const lines = added.map((record) => `${JSON.stringify(record)}\n`).join('');
    // A torn last line has no line break, and would swallow the first new record.
    const more = store.text && !store.text.endsWith('\n') ? `\n${lines}` : lines;
    return !lines || (await store.append(more)) ? added : (await openLedger(flags)).add(given);
  };
  return { where: store.where, records, torn, add };
}

/** One lane in one workflow run. */
export interface LaneRun extends Pick<LedgerRecord, 'laneId' | 'runId' | 'trigger' | 'rehearsal' | 'known'> {
  endedAt: number;
  /** It passed in full and for real, at the latest on its one re-run. */
  green: boolean;
  /** And at the first try. */
  clean: boolean;
  /** Of the try that counts. A leaked secret counts from any. */
  failures: LedgerRecord['failures'];
  classes: string[];
}

function toLaneRun(records: [LedgerRecord, ...LedgerRecord[]]): LaneRun {
  const all = records.flatMap(({ failures }) => failures);
  // A third try is on record and changes nothing.
  const [first, second] = records.sort((a, b) => Date.parse(a.endedAt) - Date.parse(b.endedAt));
  const counting = second ?? first;
  const leaks = all.filter(({ check }) => check === 'teardown.secrets');
  const failures = [...new Set([...counting.failures, ...leaks])];
  const green =
    counting.verdict === 'passed' && !counting.rehearsal && !counting.partial && failures.length === 0;
  const clean = green && first.verdict === 'passed';
  const classes = all.map((failure) => failure.class);
  return { ...counting, endedAt: Date.parse(counting.endedAt), green, clean, failures, classes };
}

/** Oldest first. What lies after `now` has not happened. */
export function toHistory(records: readonly LedgerRecord[], now: number): LaneRun[] {
  const groups = new Map<string, [LedgerRecord, ...LedgerRecord[]]>();
  for (const record of records.filter(({ endedAt }) => Date.parse(endedAt) <= now)) {
    const key = JSON.stringify([record.laneId, record.runId]);
    groups.set(key, [record, ...(groups.get(key) ?? [])]);
  }
  return [...groups.values()].map(toLaneRun).sort((a, b) => a.endedAt - b.endedAt);
}

export function scheduledRuns(history: readonly LaneRun[], laneId: string): LaneRun[] {
  return history.filter((run) => run.laneId === laneId && run.trigger === 'schedule' && !run.rehearsal);
}
