import { isDeepStrictEqual } from 'node:util';
import { check } from '../../core/tracer.ts';
import { commandsOf, verbOf } from './commands-of.ts';
import type { EffectResult, Progress } from '../../platforms/commands/commands.ts';
import type { Effect } from '../../platforms/babysitter/replies.ts';
import type { Run } from './run.ts';
import { CheckFailure } from '../../core/errors.ts';
import { count } from '../../core/text.ts';

export type Iteration = Progress<Effect>;

/** One iteration, of the run itself or of a copy of it. */
export async function iterateOnce(run: Run, cwd?: string): Promise<Iteration> {
  const { target } = run;
  const iteration = await commandsOf(target).iterate({ ...target, cwd }, run);
  if (iteration.status === 'waiting' && iteration.pending.length === 0) {
    throw new CheckFailure(
      `${verbOf(target, 'iterate')} says that the run is waiting, but names nothing that it waits for.`,
    );
  }
  return iteration;
}

/** Lets the process run on to its next effects, or to its end. */
export function iterate(run: Run): Promise<Iteration> {
  return check(
    run.target.sandbox.tracer,
    'dispatch.iterate',
    () => iterateOnce(run),
    ({ status, pending }) => ({
      note: status === 'waiting' ? `run waits on ${count(pending.length, 'effect')}` : `run ${status}`,
    }),
  );
}

function pendingEffects(run: Run): Promise<Effect[]> {
  return commandsOf(run.target).pending(run.target, run);
}

/** The first effect of a kind that the run waits on. */
export function pendingEffect(run: Run, kind: string): Promise<Effect> {
  return check(run.target.sandbox.tracer, 'dispatch.iterate', async () => {
    const pending = await pendingEffects(run);
    const effect = pending.find((candidate) => candidate.kind === kind);
    if (effect) return effect;
    throw new CheckFailure(`The run waits on no ${kind} effect.`, {
      seen: `${verbOf(run.target, 'pending')} shows ${pending.map((other) => other.kind).join(', ') || 'nothing pending'}`,
    });
  });
}

/** Posts a result, and makes sure that it was taken. */
export function post(run: Run, { effectId }: Effect, result: EffectResult): Promise<void> {
  const { target } = run;
  const commit = async (): Promise<void> => {
    const readBack = await commandsOf(target).post(target, run, effectId, result);
    if ((await pendingEffects(run)).some((effect) => effect.effectId === effectId)) {
      throw new CheckFailure(
        `${verbOf(target, 'post')} accepted the result of ${effectId}, but the effect is still pending.`,
      );
    }
    const found = await readBack();
    if (!found) return;
    const { where, ...kept } = found;
    const sent = {
      status: result.status,
      result:
        result.status === 'ok' ? (JSON.parse(JSON.stringify(result.value)) as unknown) : result.error.message,
    };
    if (!isDeepStrictEqual(sent, kept)) {
      throw new CheckFailure(`${where} does not hold what was posted.`, {
        expected: JSON.stringify(sent),
        seen: JSON.stringify(kept),
      });
    }
  };
  return check(target.sandbox.tracer, 'dispatch.post', commit, () => ({
    note: result.status === 'ok' ? 'result recorded' : 'error recorded',
  }));
}
