import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { check } from '../checks/tracer.ts';
import { callCli } from '../run/cli.ts';
import * as replies from '../run/replies.ts';
import type { Effect } from '../run/replies.ts';
import type { Run } from '../run/run.ts';
import { readRunFile } from '../run/run-file.ts';
import { CheckFailure } from '../support/errors.ts';
import { writeJson } from '../support/json.ts';
import { count } from '../support/text.ts';

export interface Iteration {
  status: 'waiting' | 'completed' | 'failed' | 'halted';
  pending: Effect[];
}

export type EffectResult =
  { status: 'ok'; value: unknown } | { status: 'error'; error: { name: string; message: string } };

/** One `run:iterate`, on the run itself or on a copy of it. */
export async function iterateOnce({ target, dir }: Run, cwd?: string): Promise<Iteration> {
  const { status, nextActions } = await callCli(target, {
    args: ['run:iterate', dir],
    reply: replies.iterated,
    cwd,
    exitsNonZero: (reply) => reply.status === 'halted' || reply.status === 'failed',
  });
  if (status === 'waiting' && nextActions.length === 0) {
    throw new CheckFailure('run:iterate says that the run is waiting, but names nothing that it waits for.');
  }
  return { status, pending: nextActions };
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

async function pendingEffects({ target, dir }: Run): Promise<Effect[]> {
  return (await callCli(target, { args: ['task:list', dir, '--pending'], reply: replies.pendingTasks }))
    .tasks;
}

/** The first effect of a kind that the run waits on. */
export function pendingEffect(run: Run, kind: string): Promise<Effect> {
  return check(run.target.sandbox.tracer, 'dispatch.iterate', async () => {
    const pending = await pendingEffects(run);
    const effect = pending.find((candidate) => candidate.kind === kind);
    if (effect) return effect;
    throw new CheckFailure(`The run waits on no ${kind} effect.`, {
      seen: `task:list shows ${pending.map((other) => other.kind).join(', ') || 'nothing pending'}`,
    });
  });
}

const storedResult = z.object({
  value: z.unknown().optional(),
  error: z.looseObject({ message: z.string() }).optional(),
});

/** Posts a result, and makes sure that it was taken. */
export function post(run: Run, { effectId }: Effect, result: EffectResult): Promise<void> {
  const { sandbox } = run.target;
  const commit = async (): Promise<void> => {
    const [flag, payload] = result.status === 'ok' ? ['--value', result.value] : ['--error', result.error];
    // Absolute, since a relative path resolves against the run directory.
    const file = sandbox.scratchPath('result.json');
    await writeJson(file, payload);
    const reply = await callCli(run.target, {
      args: ['task:post', run.dir, effectId, '--status', result.status, flag, file],
      reply: replies.posted,
      exitsNonZero: ({ status }) => status === 'error',
    });
    if ((await pendingEffects(run)).some((effect) => effect.effectId === effectId)) {
      throw new CheckFailure(
        `task:post accepted the result of ${effectId}, but the effect is still pending.`,
      );
    }
    const stored = await readRunFile(run.dir, reply.resultRef, storedResult);
    const [sent, kept] = [
      {
        status: result.status,
        result:
          result.status === 'ok' ? (JSON.parse(JSON.stringify(payload)) as unknown) : result.error.message,
      },
      { status: reply.status, result: reply.status === 'ok' ? stored.value : stored.error?.message },
    ];
    if (!isDeepStrictEqual(sent, kept)) {
      throw new CheckFailure(`${path.posix.normalize(reply.resultRef)} does not hold what was posted.`, {
        expected: JSON.stringify(sent),
        seen: JSON.stringify(kept),
      });
    }
  };
  return check(sandbox.tracer, 'dispatch.post', commit, () => ({
    note: result.status === 'ok' ? 'result recorded' : 'error recorded',
  }));
}
