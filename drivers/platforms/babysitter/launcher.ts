// A launcher of babysitter's kind, which starts a harness's own program by its name on PATH.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { TurnReport } from '../../agents/acp/prompt.ts';
import { UsageError } from '../../core/errors.ts';
import { binName, innerPath, template, text } from '../../core/fields.ts';
import { describeExit } from '../../core/sandbox/child.ts';
import type { Env } from '../../core/sandbox/env.ts';
import { fill, mapStrings, tail } from '../../core/text.ts';
import type { AgentCommand, Dispatch, DriverContext } from '../driver.ts';

const launchArg = template('harness', 'prompt', 'session', 'project');
const launchArgs = z.array(launchArg).default([]);

const harnessArgs = {
  /** More arguments for the launcher, when it starts this harness. */
  args: launchArgs,
  /** Arguments for the harness itself. The launcher gets them after `--`. */
  passOn: launchArgs,
};

const pluginSchema = z.strictObject({
  /** More arguments for the launcher, with any harness. */
  args: launchArgs,
  /** Variables for the installer and the launcher. `{runsDir}` is filled in. */
  env: z.record(text, template('runsDir')).default({}),
  /** A folder of the workspace that the installer expects at the same place in the project. */
  files: innerPath.optional(),
  /** Globs of what the installer and the hooks leave in the project. */
  allow: z.array(innerPath).default([]),
  /** The harnesses that it can be installed into, by their ids. */
  harnesses: z.record(
    text,
    z.strictObject({
      /** The commands that install it, with `{project}` and `{workspace}`. */
      install: z.array(z.tuple([binName], template('project', 'workspace'))).min(1, 'must have a command'),
      ...harnessArgs,
      /** More arguments for `run:create`, which tie the run to the harness's session. */
      create: z.array(z.string()).default([]),
    }),
  ),
});

export const launcherSchema = z.strictObject({
  /** A bin and its arguments, with `{harness}`, `{prompt}`, `{project}` and `{session}`, which is a new UUID. */
  command: z
    .tuple([binName], launchArg)
    .refine((argv) => argv.some((arg) => arg.includes('{prompt}')), 'must pass {prompt}'),
  /** The harnesses that it starts, by their ids. */
  harnesses: z.record(
    text,
    z.strictObject({
      /** What the launcher calls it. */
      name: text,
      ...harnessArgs,
    }),
  ),
  /** What the platform installs into a harness, so that the harness drives a run. */
  plugin: pluginSchema.optional(),
});

export type LauncherSettings = z.output<typeof launcherSchema>;

/** Puts the harness on PATH, and gives the environment in which the platform shares its HOME. */
export async function exposeHarness(
  { sandbox }: DriverContext,
  { native, argv }: AgentCommand,
): Promise<Env> {
  if (!native) throw new UsageError('A launcher needs a real harness.');
  return { ...native.env, ...(await sandbox.shim(native.bin, argv)).env };
}

export interface LaunchRequest extends Pick<Dispatch, 'agent' | 'cli'> {
  prompt: string;
  more?: { args: string[]; passOn: string[]; env: Env };
}

/** The launcher passes on the harness's stdout and its exit code. */
export async function launchHarness(
  { command: [bin, ...command], harnesses }: LauncherSettings,
  context: DriverContext,
  { prompt, agent, cli, more }: LaunchRequest,
): Promise<TurnReport> {
  const { name = '', args = [], passOn = [] } = harnesses[agent.native?.id ?? ''] ?? {};
  const values = { harness: name, prompt, session: randomUUID(), project: context.project };
  const passed = [...passOn, ...(more?.passOn ?? [])];
  const argv = [...command, ...args, ...(more?.args ?? []), ...(passed.length > 0 ? ['--', ...passed] : [])];
  const result = await cli.exec(
    bin,
    mapStrings(argv, (arg) => fill(arg, values)),
    { env: { ...more?.env, ...(await exposeHarness(context, agent)) } },
  );
  return result.code === 0
    ? { ok: true, text: result.stdout.trim() }
    : {
        ok: false,
        reason: `it ${describeExit(result)}: ${tail(result.stderr, 1)}`,
        details: tail(result.stderr),
      };
}
