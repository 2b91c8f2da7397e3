// Babysitter's verbs, which a config without orchestrator.commands gets.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { CheckFailure } from '../../core/errors.ts';
import { writeJson } from '../../core/json.ts';
import { callCli, runsDirOf, type Target } from '../../lane/chain/cli.ts';
import type { OrchestratorCommands } from '../commands/commands.ts';
import * as replies from './replies.ts';
import { readRunFile } from './run-file.ts';

/** `cwd` is a copy of the project, in a replay. */
export type Place = Target & { cwd?: string };

/** What a platform has kept of a post: the value, or the error's message. */
export interface Kept {
  where: string;
  status: string;
  result: unknown;
}

const storedResult = z.object({
  value: z.unknown().optional(),
  error: z.looseObject({ message: z.string() }).optional(),
});

/** Absolute, since a relative path resolves against the run directory. */
export async function jsonFile({ sandbox }: Target, name: string, value: unknown): Promise<string> {
  const file = sandbox.scratchPath(name);
  await writeJson(file, value);
  return file;
}

export const defaultCommands = {
  async create(place, request) {
    const entry = path.parse(await request.entry());
    const { runId, runDir } = await callCli(place, {
      // Versions differ in their default runs folder, and in what a relative one means.
      args: [
        'run:create',
        '--process-id',
        `e2e/${entry.name}`,
        '--entry',
        `${entry.base}#process`,
        '--inputs',
        await jsonFile(place, 'inputs.json', request.inputs),
        '--runs-dir',
        runsDirOf(place),
      ],
      reply: replies.created,
    });
    const dir = path.resolve(place.sandbox.project, runDir);
    if (existsSync(path.join(dir, 'run.json'))) return { id: runId, dir };
    throw new CheckFailure(`run:create reported the run ${runId}, but there is no run.json in ${dir}.`);
  },

  async iterate(place, { dir }) {
    const { status, nextActions } = await callCli(place, {
      args: ['run:iterate', dir],
      reply: replies.iterated,
      cwd: place.cwd,
      exitsNonZero: (reply) => reply.status === 'halted' || reply.status === 'failed',
    });
    return { status, pending: nextActions };
  },

  async pending(place, { dir }) {
    return (await callCli(place, { args: ['task:list', dir, '--pending'], reply: replies.pendingTasks }))
      .tasks;
  },

  /** Returns a way to read back what was kept. */
  async post(place, { dir }, effectId, result): Promise<() => Promise<Kept>> {
    const [flag, payload] = result.status === 'ok' ? ['--value', result.value] : ['--error', result.error];
    const file = await jsonFile(place, 'result.json', payload);
    const { status, resultRef } = await callCli(place, {
      args: ['task:post', dir, effectId, '--status', result.status, flag, file],
      reply: replies.posted,
      exitsNonZero: (reply) => reply.status === 'error',
    });
    return async () => {
      const { value, error } = await readRunFile(dir, resultRef, storedResult);
      return {
        where: path.posix.normalize(resultRef),
        status,
        result: status === 'ok' ? value : error?.message,
      };
    };
  },

  async events(place, id) {
    const args = ['run:events', id, '--runs-dir', runsDirOf(place)] as const;
    return (await callCli(place, { args, reply: replies.events })).events;
  },
} satisfies OrchestratorCommands<Place, replies.Effect>;

export const DEFAULT_VERBS = {
  iterate: 'run:iterate',
  pending: 'task:list',
  post: 'task:post',
  events: 'run:events',
};
