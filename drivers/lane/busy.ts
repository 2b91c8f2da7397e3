import type { LaneRecord } from './records.ts';

export type CheckRecord = Extract<LaneRecord, { type: 'check' }>;

/** The time spent in these checks, summed over tests. Checks that one test runs side by side count once. */
export function busyMs(checks: readonly CheckRecord[]): number {
  const startOf = ({ at = 0, result }: CheckRecord): number => at - result.durationMs;
  const busyUntil = new Map<string, number>();
  let total = 0;
  for (const check of checks.toSorted((a, b) => startOf(a) - startOf(b))) {
    const { at, test, result } = check;
    if (at === undefined) {
      total += result.durationMs;
      continue;
    }
    const from = Math.max(startOf(check), busyUntil.get(test.key) ?? -Infinity);
    total += Math.max(0, at - from);
    busyUntil.set(test.key, Math.max(at, from));
  }
  return total;
}
