// None of these retries: each gives the platform a command, on a copy of the run.
import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import {
  requireDamageNoticed,
  requireRecovery,
  requireRefusal,
  requireStandstill,
  type Attempt,
} from '../../drivers/lane/chain/guards.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import { judgeRun } from './judge-run.ts';

const ONCE = { timeout: 0 };

export const guardMatchers = {
  /**
   * The platform refuses a command, and the run is as it was.
   * @example await expect(run).toRefuse('a result for no task', ({ steps }, copy) => steps?.post(copy, 'none', result));
   */
  toRefuse(this: ExpectMatcherState, run: Run, what: string, attempt: Attempt): Promise<MatcherReturnType> {
    return judgeRun(this, 'toRefuse', run, ONCE, [
      'dispatch.guard',
      () => requireRefusal(run, what, attempt).then(() => `${what} is refused`),
    ]);
  },

  /** The run waits or has ended, and another iteration says so and changes nothing. */
  toStandStill(this: ExpectMatcherState, run: Run): Promise<MatcherReturnType> {
    return judgeRun(this, 'toStandStill', run, ONCE, ['dispatch.idle', () => requireStandstill(run)]);
  },

  /** After one of the driver's `crashes`, the waiting run can be iterated, and has lost nothing. */
  toSurvive(this: ExpectMatcherState, run: Run, crash: string): Promise<MatcherReturnType> {
    return judgeRun(this, 'toSurvive', run, ONCE, [
      'dispatch.recovery',
      () => requireRecovery(run, crash).then(() => `the run goes on after ${crash}`),
    ]);
  },

  /** The platform refuses to iterate the run once it has one of the driver's kinds of corruption. */
  toRefuseDamage(this: ExpectMatcherState, run: Run, kind: string): Promise<MatcherReturnType> {
    return judgeRun(this, 'toRefuseDamage', run, ONCE, [
      'journal.damage',
      () => requireDamageNoticed(run, kind).then(() => `the damage "${kind}" is refused`),
    ]);
  },
};
