import { test, type ExpectMatcherState, type MatcherReturnType } from '@playwright/test';
import { checkStage, type CheckId } from '../../drivers/core/checks.ts';
import { requireStage } from '../../drivers/config/stages.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import { judge, type Claim, type MatcherOptions } from '../judge.ts';

export function judgeRun(
  state: ExpectMatcherState,
  name: string,
  { target }: Run,
  options: MatcherOptions,
  ...claims: Claim[]
): Promise<MatcherReturnType> {
  for (const [id] of claims) {
    requireStage(target.config, checkStage(id), name);
    if (id === 'dispatch.output') requireStage(target.config, 'journal', name);
  }
  return judge(state, { name, tracer: target.sandbox.tracer, claims, timeout: options.timeout });
}

/** Lets the test go on past a check that the config cannot take, and says so in the report. It is no run of the check. */
export function excuse(
  state: ExpectMatcherState,
  name: string,
  { target }: Run,
  id: CheckId,
  notApplicable: string,
): Promise<MatcherReturnType> {
  target.sandbox.tracer.record({ id, durationMs: 0, notApplicable });
  test.info().annotations.push({ type: 'not applicable', description: `${name}: ${notApplicable}` });
  return Promise.resolve({ name, pass: !state.isNot, message: () => '' });
}
