import type { Problem } from '../core/errors.ts';
import { duration } from '../core/text.ts';
import type { LogEntry } from './log.ts';

export type CheckEntry = Extract<LogEntry, { type: 'check' }>;

/** The time spent in these checks, summed over tests. Checks that one test runs side by side count once. */
export function busyMs(checks: readonly CheckEntry[]): number {
  const startTime = ({ at = 0, result }: CheckEntry): number => at - result.durationMs;
  const busyUntil = new Map<string, number>();
  let total = 0;
  for (const check of checks.toSorted((a, b) => startTime(a) - startTime(b))) {
    const { at, test, result } = check;
    if (at === undefined) {
      total += result.durationMs;
      continue;
    }
    const from = Math.max(startTime(check), busyUntil.get(test.key) ?? -Infinity);
    total += Math.max(0, at - from);
    busyUntil.set(test.key, Math.max(at, from));
  }
  return total;
}

export interface Budget {
  limitMs: number;
  gating: boolean;
  exceeded: boolean;
}

interface Timed<Name> {
  name: Name;
  status: string;
  durationMs: number;
  warnings: string[];
  budget?: Budget;
}

/** Puts a budget on a stage. An overrun becomes a warning of the stage or, when it gates, the failure returned. */
export function chargeBudget<Name extends string>(
  stage: Timed<Name>,
  { limitMs, gating }: Omit<Budget, 'exceeded'>,
): (Problem & { stage: Name; overBudget: true })[] {
  const { name, status, durationMs } = stage;
  if (status === 'not-applicable') return [];
  stage.budget = { limitMs, gating, exceeded: durationMs > limitMs };
  // A stage that failed has often waited out a timeout, which says nothing about its speed.
  if (!stage.budget.exceeded || status === 'failed' || status === 'blocked') return [];
  // Rounded, the two could read the same.
  const shown = duration(durationMs) === duration(limitMs) ? (ms: number): string => `${ms} ms` : duration;
  const message = `The ${name} stage took ${shown(durationMs)}, over its budget of ${shown(limitMs)}.`;
  if (!gating) {
    stage.warnings.push(message);
    return [];
  }
  stage.status = 'failed';
  const fix = `Find what got slower on the page's timeline, or raise budgets.stages.${name}.`;
  return [{ kind: 'failed', message, fix, stage: name, overBudget: true }];
}
