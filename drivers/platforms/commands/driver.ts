// A config's orchestrator.commands: a platform like babysitter, with other verbs.
import path from 'node:path';
import { z } from 'zod';
import { callOwn, methods, type Awaitable } from '../../core/user-code.ts';
import type { CliOptions, CliResult } from '../cli.ts';
import { RESULTS } from '../custom.ts';
import {
  BASIC_PROCESSES,
  type DriverContext,
  type JournalFormat,
  type Platform,
  type PlatformDriver,
  type Progress,
  type RunLocation,
  type Scenario,
  type TaskResult,
} from '../driver.ts';
import { effectSchema, effectToTask, type Effect } from './reader.ts';

/** The installed `orchestrator.bin`. Each call is a report step. */
export interface OrchestratorCli {
  /** The working folder of its calls. In a replay, this is a copy. */
  project: string;
  /** `layout.runsDir` in that project, as an absolute path. */
  runsDir: string;
  /** Runs it, and gives its stdout. Any exit code but 0 fails the check. */
  text(...args: string[]): Promise<string>;
  /** As `text`, but parses the output as JSON. The type `T` is not checked. */
  json<T = unknown>(...args: string[]): Promise<T>;
  /** Writes a value to a JSON file outside the project, and gives its path. */
  jsonFile(value: unknown): Promise<string>;
  /** Runs it, and gives `exitCode`, `stdout` and `stderr`. Any exit code is accepted. */
  run(args: readonly string[], options?: CliOptions): Promise<CliResult>;
}

/** How to work a platform's CLI. The checks around these are the same for every platform. */
export interface OrchestratorCommands<Cli = OrchestratorCli, Pending = Effect & { prompt?: string }> {
  /** Creates a run, and gives its `id` and `dir`. The default `dir` is the folder named `id` in `runsDir`. */
  create(cli: Cli, request: Scenario): Awaitable<{ id: string; dir?: string }>;
  /** Lets the run go on to its next effects, or to its end. The stage "dispatch" needs this and the next two. */
  iterate?(cli: Cli, run: RunLocation): Awaitable<{ status: Progress['status']; pending: Pending[] }>;
  /** Gives the effects that the run waits on. It must not move the run. */
  pending?(cli: Cli, run: RunLocation): Awaitable<Pending[]>;
  /** Gives an effect its result. An agent's is `{ text }`, and an approval `{ approved: true }`. */
  post?(cli: Cli, run: RunLocation, effectId: string, result: TaskResult): Awaitable<unknown>;
  /** Finds a run by its id alone. Without it, the CLI is not asked to discover runs. */
  events?(cli: Cli, id: string): Awaitable<{ seq: number; type: string }[]>;
}

export const commandsSchema = methods<OrchestratorCommands>({
  create: true,
  iterate: false,
  pending: false,
  post: false,
  events: false,
});

const pendingSchema = z.array(
  effectSchema
    .extend({ prompt: z.string().optional() })
    .refine(({ kind, prompt }) => kind !== 'agent' || prompt, {
      path: ['prompt'],
      error: 'an agent needs one',
    })
    .transform(effectToTask),
);
const progressSchema = z.object({ status: RESULTS['steps.iterate'].shape.status, pending: pendingSchema });

interface CommandsSettings {
  bin: string;
  runsDir: string;
  commands: OrchestratorCommands;
  journal: JournalFormat;
}

function open({ bin, runsDir, commands, journal }: CommandsSettings, context: DriverContext): Platform {
  const cli: OrchestratorCli = {
    project: context.project,
    runsDir: path.join(context.project, runsDir),
    text: (...args) => context.cli.text(bin, args),
    json: (...args) => context.cli.json(bin, args),
    run: (args, options) => context.cli.run(bin, args, options),
    jsonFile: context.jsonFile,
  };
  const verb = (name: keyof OrchestratorCommands): string => `orchestrator.commands.${name}`;
  const locate = (id: string): string => path.join(cli.runsDir, id);
  const post = (run: RunLocation, id: string, result: TaskResult): Promise<unknown> =>
    callOwn(verb('post'), z.unknown(), () => commands.post?.(cli, run, id, result));
  return {
    async create(scenario) {
      const { id, dir } = await callOwn(verb('create'), RESULTS.create, () => commands.create(cli, scenario));
      return { id, dir: dir ?? locate(id) };
    },
    locate,
    record: (run) => journal.read(run),
    steps: {
      async iterate(run) {
        const progress = await callOwn(verb('iterate'), progressSchema, () => commands.iterate?.(cli, run));
        return { status: progress.status, tasks: progress.pending };
      },
      pending: (run) => callOwn(verb('pending'), pendingSchema, () => commands.pending?.(cli, run)),
      post,
    },
    approvals: { approve: (run, id) => post(run, id, { status: 'ok', value: { approved: true } }) },
    replay: journal.rewind && { rewind: (run) => journal.rewind?.(run) },
    discovery: commands.events && {
      events: (id) => callOwn(verb('events'), RESULTS['discovery.events'], () => commands.events?.(cli, id)),
    },
    verbs: { iterate: verb('iterate'), pending: verb('pending'), post: verb('post'), events: verb('events') },
  };
}

export function commandsDriver(settings: CommandsSettings): PlatformDriver {
  return {
    capabilities: [
      'steps',
      'approvals',
      ...(settings.journal.rewind ? (['replay'] as const) : []),
      ...(settings.commands.events ? (['discovery'] as const) : []),
    ],
    lacks: {
      replay: 'journal.reader has no "rewind"',
      discovery: 'orchestrator.commands has no "events"',
      ...Object.fromEntries(
        ['rejections', 'status', 'guards', 'corruptions', 'crashes'].map((name) => [
          name,
          `"${name}" takes a driver, and the config has orchestrator.commands`,
        ]),
      ),
    },
    processes: BASIC_PROCESSES,
    start: (context) => open(settings, context),
  };
}
