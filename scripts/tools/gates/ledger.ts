import { z } from 'zod';
import { UsageError } from '../../../drivers/core/errors.ts';
import { parseJson } from '../../../drivers/core/json.ts';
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
});
export type LedgerRecord = z.infer<typeof recordSchema>;

export interface Ledger {
  records: LedgerRecord[];
  /** The numbers of lines that a write left unfinished. */
  torn: number[];
}

export function parseLedger(text: string, where: string): Ledger {
  const ledger: Ledger = { records: [], torn: [] };
  text.split('\n').forEach((line, index) => {
    if (!line.trim()) return;
    const parsed = parseJson(line, recordSchema);
    if (parsed.ok) ledger.records.push(parsed.value);
    else if (line.startsWith('{') && !parseJson(line, z.unknown()).ok) ledger.torn.push(index + 1);
    else throw new UsageError(`${where}: line ${index + 1}: ${parsed.why}.`);
  });
  return ledger;
}

/** A set-up error, an interrupt or a leaked secret. Only a failure inside a test, after the install, is none of those. */
function isHard({ kind, check = '', test }: StoredEvidence['failures'][number]): boolean {
  return kind !== 'failed' || !test || check.startsWith('install.') || check === 'teardown.secrets';
}

export function recordOf(evidence: StoredEvidence): LedgerRecord {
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
    failures: failures.map((failure) => ({
      class: failure.class,
      check: failure.check,
      hard: isHard(failure),
    })),
  };
}

/** Without this, a night on which every job died would leave the night before as the newest. */
export function absence(
  laneId: string,
  { runId, event }: { runId: string; event: string },
  now: number,
): LedgerRecord {
  const failures = [{ class: 'red', hard: true }];
  return {
    schemaVersion: 1,
    laneId,
    runId,
    trigger: event,
    startedAt: null,
    endedAt: new Date(now).toISOString(),
    verdict: 'blocked',
    rehearsal: false,
    partial: false,
    failures,
  };
}

/** The text to append to a ledger's: only what it lacks, and never onto a torn line. */
export function additionTo(
  text: string,
  { records }: Ledger,
  given: readonly LedgerRecord[],
): { text: string; added: LedgerRecord[] } {
  const keyOf = ({ laneId, runId, startedAt }: LedgerRecord): string =>
    JSON.stringify([laneId, runId, startedAt]);
  const known = new Set(records.map(keyOf));
  const added = given.filter((record) => !known.has(keyOf(record)) && known.add(keyOf(record)));
  const lines = added.map((record) => `${JSON.stringify(record)}\n`).join('');
  return { text: lines && text && !text.endsWith('\n') ? `\n${lines}` : lines, added };
}
