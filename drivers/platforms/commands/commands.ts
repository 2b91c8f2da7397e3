import { methods, type Awaitable } from '../../core/user-code.ts';
import type { CliOptions, CliResult } from '../../lane/chain/bins.ts';
import type { RunLocation } from '../../lane/chain/run.ts';

/** The installed `orchestrator.bin`. Each call is a report step. */
export interface OrchestratorCli {
  /** The cwd of its calls. In a replay, this is a copy. */
  project: string;
  /** `layout.runsDir` in that project, as an absolute path. */
  runsDir: string;
  /** Its stdout. Any exit code but 0 fails the check. */
  text(...args: string[]): Promise<string>;
  /** The same, parsed. `T` is taken on trust. */
  json<T = unknown>(...args: string[]): Promise<T>;
  /** Writes a value to a JSON file outside the project, and gives its path. */
  jsonFile(value: unknown): Promise<string>;
  /** Any exit code is a result. */
  run(args: readonly string[], options?: CliOptions): Promise<CliResult>;
}

export interface CreateRequest {
  /** As the test named it. */
  process: string;
  inputs: unknown;
  /** For a platform that runs JavaScript processes: copies that module into the project, and gives its path. */
  entry: () => Promise<string>;
}

/** Something that a run waits on. */
export interface PendingEffect {
  effectId: string;
  /** The agent takes those of the kind "agent", and `approve` those of the kind "breakpoint". */
  kind: string;
  /** What an agent is asked. */
  prompt?: string;
}

export interface Progress<Effect = PendingEffect> {
  status: 'waiting' | 'completed' | 'failed' | 'halted';
  pending: Effect[];
}

export type EffectResult =
  { status: 'ok'; value: unknown } | { status: 'error'; error: { name: string; message: string } };

/** How to work a platform's CLI. The checks around these are the same for every platform. */
export interface OrchestratorCommands<Cli = OrchestratorCli, Effect = PendingEffect> {
  /** The default `dir` is the folder `id` in `runsDir`. */
  create(cli: Cli, request: CreateRequest): Awaitable<{ id: string; dir?: string }>;
  /** Lets the run go on to its next effects, or to its end. The stage "dispatch" needs this and the next two. */
  iterate?(cli: Cli, run: RunLocation): Awaitable<Progress<Effect>>;
  /** What the run waits on. It must not move the run. */
  pending?(cli: Cli, run: RunLocation): Awaitable<Effect[]>;
  /** Gives an effect its result. An agent's is `{ text }`, and an approval `{ approved: true }`. */
  post?(cli: Cli, run: RunLocation, effectId: string, result: EffectResult): Awaitable<unknown>;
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
