// Runs a saved case again.
import { classify, normalise, type Case } from './case.ts';
import type { Failure } from './finding.ts';
import type { SavedCase } from './saved-case.ts';
import { moveDisturbance, RERUNS } from './triage.ts';
import type { Worker } from './worker.ts';

export interface Replay {
  failure?: Failure;
  /** Why it shows nothing either way. */
  doubt?: string;
  /** How many runs had their disturbance met. */
  hits: number;
}

export async function replayCase(worker: Worker, saved: SavedCase): Promise<Replay> {
  const result: Replay = { hits: 0 };
  const run = async (one: Case): Promise<string | undefined> => {
    let outcome = await worker.run(one);
    // Like the search, it believes a hang only the second time.
    if (outcome.violation?.hung) outcome = await worker.run(one);
    const { violation, script, hit, inconclusive } = outcome;
    if (violation) result.failure = { case: one, violation, script };
    if (inconclusive)
      result.doubt = 'A command outlasted timeouts.commandMs, and so the machine may be too busy.';
    if (hit !== undefined) result.hits++;
    return hit;
  };
  const hasSavedDefect = (): boolean => result.failure?.violation.invariant === saved.invariant;
  const { case: one, intermittent } = saved;
  const { point, afterMs } = one.disturbance ?? {};
  const isChancy = intermittent ?? (one.disturbance && (!point || afterMs !== undefined));
  let hit: string | undefined;
  for (let left = isChancy ? 2 * RERUNS[classify(one)] : 1; left > 0 && !result.failure; left--)
    hit = await run(one);
  if (!point || hit === point.file) return result;

  // The platform now writes in another way, so the defect may be at any point of that command.
  result.failure = undefined;
  const survey = await worker.run(normalise(one), { survey: true });
  if (survey.violation)
    return { ...result, failure: { ...survey, case: normalise(one), violation: survey.violation } };
  const moved = moveDisturbance(normalise(one), one, survey, true).filter(
    ({ disturbance }) => disturbance?.step === one.disturbance?.step,
  );
  if (moved.length === 0)
    result.doubt = 'No write of the command could be seen, so the case could not disturb it.';
  for (const other of moved) {
    await run(other);
    if (hasSavedDefect()) return result;
    result.failure = undefined;
  }
  return result;
}
