// What a run can say about an entry. It calls a defect gone only where the test had every chance to show it.
import { checkStage } from '../../core/checks.ts';
import type { LogEntry } from '../log.ts';
import type { Coverage } from './judge.ts';
import { isSameTest } from './kind.ts';
import type { KnownDefect } from './schema.ts';

/** One attempt at one test. */
export interface Attempt {
  ending: Extract<LogEntry, { type: 'end' }>;
  checks: readonly Extract<LogEntry, { type: 'check' }>[];
  /** It has a failure that belongs to no check. */
  unexplained: boolean;
}

/** Whether a failure may have ended the test before its last line. */
export function mayHaveStopped({ ending, checks, unexplained }: Attempt): boolean {
  const hard = checks.some(
    ({ result: { id, problem, soft } }) => problem && !soft && checkStage(id) !== 'teardown',
  );
  return ending.status === 'failed' && (unexplained || hard);
}

/** Whether a known failure may have kept a check from running. One matcher makes several checks of a stage in turn. */
export function isPrevented(
  id: string,
  known: readonly { stage?: string; stopped?: boolean }[] = [],
): boolean {
  return known.some(({ stage, stopped }) => stopped === true || id.startsWith(`${stage ?? ''}.`));
}

/** `whole` says that no test was left out. */
export function measureCoverage(
  attempts: readonly Attempt[],
  whole: boolean,
): (defect: KnownDefect) => Coverage {
  const ran = attempts.filter(({ ending }) => ending.status !== 'skipped');
  const complete = whole && ran.some(({ ending }) => !ending.test.housekeeping);
  return ({ test, check }) => {
    const own = ran.filter(({ ending }) => isSameTest(test, ending.test.title));
    // Or the entry of a test that was renamed would stay for good.
    if (own.length === 0) return complete ? 'date' : 'none';
    // What the lane leaves behind at its end may be the work of any test.
    if (own.some(({ ending }) => ending.test.housekeeping))
      return !complete ? 'none' : ran.some(mayHaveStopped) ? 'date' : 'whole';
    const reached = (attempt: Attempt): boolean => {
      const results = attempt.checks.map(({ result }) => result).filter(({ id }) => id === check);
      const excused = results.length > 0 && results.every(({ notApplicable }) => notApplicable);
      const looked = attempt.ending.status === 'passed' || check === undefined || results.length > 0;
      return looked && !excused && !mayHaveStopped(attempt);
    };
    return own.some(reached) ? 'whole' : 'date';
  };
}
