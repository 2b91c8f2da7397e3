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
   * The platform refuses what `attempt` tries on a copy of the run, and the copy is unchanged. It does not retry.
   * @example await expect(run).toRefuse('a result for no task', ({ steps }, copy) => steps?.post(copy, 'none', result));
   */
  toRefuse(this: ExpectMatcherState, run: Run, what: string, attempt: Attempt): Promise<MatcherReturnType> {
    return judgeRun(this, 'toRefuse', run, ONCE, [
      'dispatch.guard',
      () => requireRefusal(run, what, attempt).then(() => `${what} is refused`),
    ]);
  },

  /** Iterating a copy of the waiting or ended run changes nothing. It does not retry. */
  toStandStill(this: ExpectMatcherState, run: Run): Promise<MatcherReturnType> {
    return judgeRun(this, 'toStandStill', run, ONCE, ['dispatch.idle', () => requireStandstill(run)]);
  },

  /**
   * After the driver's crash of this name, a copy of the waiting run can be iterated and has lost nothing. It does not
   * retry.
   */
  toSurvive(this: ExpectMatcherState, run: Run, crash: string): Promise<MatcherReturnType> {
    return judgeRun(this, 'toSurvive', run, ONCE, [
      'dispatch.recovery',
      () => requireRecovery(run, crash).then(() => `the run goes on after ${crash}`),
    ]);
  },

  /** The platform refuses to iterate a copy of the run that has this kind of damage. It does not retry. */
  toRefuseDamage(this: ExpectMatcherState, run: Run, kind: string): Promise<MatcherReturnType> {
    return judgeRun(this, 'toRefuseDamage', run, ONCE, [
      'journal.damage',
      () => requireDamageNoticed(run, kind).then(() => `the damage "${kind}" is refused`),
    ]);
  },
};
