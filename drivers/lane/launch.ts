import { silentTracer, type CheckResult, type Tracer } from '../core/tracer.ts';
import { Agent } from './chain/agent.ts';
import { Orchestrator } from './chain/orchestrator.ts';
import { loadConfig } from '../config/load.ts';
import { DEFAULT_LANE, selectLane } from '../config/resolve.ts';
import type { LaneConfig } from '../config/schema.ts';
import { requireStage } from '../config/stages.ts';
import type { Cli } from '../platforms/cli.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import type { Service } from '../core/sandbox/service.ts';
import { runAll, UsageError } from '../core/errors.ts';
import { openTempRoot } from '../teardown/guarded-root.ts';
import { tearDown } from '../teardown/teardown.ts';
import { startSurface } from './chain/servers.ts';
import { concealSecrets } from './secrets.ts';
import { sharedInstall, tearDownInstall, type Lane } from './shared-install.ts';
import { Target } from './chain/target.ts';

/** An installed platform in one sandbox, as `launch` gives it. */
export interface RunningPlatform extends AsyncDisposable {
  /** The sandbox, with its `home`, `tmp` and `project` folders. */
  readonly sandbox: Pick<Sandbox, 'home' | 'tmp' | 'project' | 'allow'>;
  /** Runs the installed bins. */
  readonly cli: Cli;
  /** Creates runs and moves them on. */
  readonly orchestrator: Orchestrator;
  /** Runs the lane's agent. */
  readonly agent: Agent;
  /** Starts the UIs, and returns their URLs by name. */
  serve(): Promise<Record<string, string>>;
  /** Tears everything down. It throws a `ProblemError` if a process or a file was left. */
  close(): Promise<void>;
}

/** The options of `launch`. */
export interface LaunchOptions {
  /** The lane of the config. The default is `product-mock`. */
  lane?: string;
  /** Is called with the result of each check as it ends. */
  onCheck?: (result: CheckResult) => void;
}

/** A real harness and a cluster need what only `run` sets up. */
export function requireLaunchable({ kind, agent }: LaneConfig, lane: string): void {
  if (kind === 'node' && !agent.harness) return;
  throw new UsageError(
    `The lane "${lane}" ${kind === 'node' ? 'has a real harness' : 'attaches to a cluster'}, so only "run" can start it.`,
    `Use ${DEFAULT_LANE}, or "run --keep".`,
  );
}

async function startUis(target: Target, started: Map<string, Service<string>>): Promise<void> {
  requireStage(target.config, 'ui', 'Serving the UIs');
  for (const surface of target.config.surfaces)
    started.set(surface.name, await startSurface(target, surface));
}

/** Installs into a temp root that the caller owns. `afterwards` is the last step of closing it. */
export async function startPlatform(
  lane: Lane,
  tracer: Tracer,
  afterwards?: () => PromiseLike<void>,
): Promise<RunningPlatform & { sandbox: Sandbox }> {
  const { config } = lane;
  const target = await Target.open(lane, await sharedInstall(lane, tracer), tracer);
  const agent = new Agent(target);
  const services = new Map<string, Service<string>>();
  let serving: Promise<void> | undefined;
  let closing: Promise<void> | undefined;
  const stop = async (): Promise<void> => {
    await runAll(
      ...[agent, ...services.values(), target].map((running) => () => running[Symbol.asyncDispose]()),
      () => tearDown(target.sandbox, { stopMs: config.timeouts.stopMs }),
      () => tearDownInstall(lane, tracer),
    );
  };
  const close = (): Promise<void> => (closing ??= stop().finally(afterwards));
  return {
    sandbox: target.sandbox,
    cli: target.cli,
    get orchestrator() {
      requireStage(config, 'create', 'The orchestrator');
      return new Orchestrator(target);
    },
    get agent() {
      requireStage(config, 'dispatch', 'The agent');
      return agent;
    },
    async serve() {
      await (serving ??= startUis(target, services));
      return Object.fromEntries([...services].map(([name, { ready }]) => [name, ready]));
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

/** Installs the platform of a config file, and opens one sandbox for it. If this process dies, a watchdog cleans up. */
export async function launch(configFile: string, options: LaunchOptions = {}): Promise<RunningPlatform> {
  const { lane = DEFAULT_LANE, onCheck } = options;
  const config = selectLane(await loadConfig(configFile, { lane, settings: {} }), lane);
  requireLaunchable(config, lane);
  concealSecrets(config);
  const tempRoot = await openTempRoot();
  const tracer = { ...silentTracer, ...(onCheck && { record: onCheck }) };
  const clear = (): PromiseLike<void> => tempRoot[Symbol.asyncDispose]();
  return startPlatform({ name: lane, config, tempRoot }, tracer, clear).catch(async (error: unknown) => {
    await clear();
    throw error;
  });
}
