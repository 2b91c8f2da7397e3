import type { LedgerRecord } from './ledger.ts';

/** One lane in one workflow run. */
export interface LaneRun {
  laneId: string;
  runId: string;
  trigger: string;
  endedAt: number;
  rehearsal: boolean;
  /** It passed in full and for real, at the latest on its one re-run. */
  green: boolean;
  /** And at the first try. */
  clean: boolean;
  /** Of the try that counts. A leaked secret counts from any. */
  failures: LedgerRecord['failures'];
  classes: string[];
}

function runOf(records: [LedgerRecord, ...LedgerRecord[]]): LaneRun {
  // A third try is on record and changes nothing.
  const [first, second] = records.toSorted(
    (a, b) => Date.parse(a.endedAt) - Date.parse(b.endedAt),
  ) as typeof records;
  const counting = second ?? first;
  const all = records.flatMap(({ failures }) => failures);
  const failures = [
    ...new Set([...counting.failures, ...all.filter(({ check }) => check === 'teardown.secrets')]),
  ];
  const green =
    counting.verdict === 'passed' && !counting.rehearsal && !counting.partial && failures.length === 0;
  const { laneId, runId, trigger, rehearsal } = counting;
  return {
    ...{ laneId, runId, trigger, rehearsal, green, failures },
    endedAt: Date.parse(counting.endedAt),
    clean: green && first.verdict === 'passed',
    classes: all.map((failure) => failure.class),
  };
}

/** Oldest first. What lies after `now` has not happened. */
export function historyOf(records: readonly LedgerRecord[], now: number): LaneRun[] {
  const groups = new Map<string, [LedgerRecord, ...LedgerRecord[]]>();
  for (const record of records.filter(({ endedAt }) => Date.parse(endedAt) <= now)) {
    const key = JSON.stringify([record.laneId, record.runId]);
    groups.set(key, [record, ...(groups.get(key) ?? [])]);
  }
  return [...groups.values()].map(runOf).sort((a, b) => a.endedAt - b.endedAt);
}

export function scheduledRuns(history: readonly LaneRun[], laneId: string): LaneRun[] {
  return history.filter((run) => run.laneId === laneId && run.trigger === 'schedule' && !run.rehearsal);
}
