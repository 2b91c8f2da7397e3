import path from 'node:path';
import { selectDriver } from '../../config/driver.ts';
import type { LaneConfig } from '../../config/schema.ts';
import type { Receipt } from '../../agents/mock/control.ts';
import { writeScripts } from '../../agents/mock/scripts.ts';
import { Switchboard } from '../../agents/switchboard.ts';
import { runAll } from '../../core/errors.ts';
import { writeJson } from '../../core/json.ts';
import { redirections, type Env } from '../../core/sandbox/env.ts';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import type { Tracer } from '../../core/tracer.ts';
import type { Installation } from '../../install/installation.ts';
import { createCli, type Cli } from '../../platforms/cli.ts';
import type { DriverContext, Platform, PlatformDriver, RunLocation } from '../../platforms/driver.ts';
import type { RunRecord } from '../../platforms/record.ts';
import { declaredFiles } from '../../teardown/teardown.ts';
import { openAgentLink, type AgentLink } from './agent-link.ts';
import { PlatformServers } from './platform-servers.ts';

/** A run of the platform, as a test holds it. */
export interface Run extends RunLocation {
  /** @internal */
  target: Target;
  /** @internal Its record when the old version handed it over. */
  inherited?: RunRecord;
}

export interface TargetOptions {
  config: LaneConfig;
  installation: Installation;
  sandbox: Sandbox;
  /** The default is that of the installed platform. */
  driver?: PlatformDriver;
  /** Stand in for those of the sandbox, in a copy. */
  project?: string;
  home?: string;
}

/** The platform under test in one sandbox: what stages 2 to 5 work on. */
export class Target implements AsyncDisposable {
  readonly config: LaneConfig;
  readonly installation: Installation;
  readonly sandbox: Sandbox;
  readonly driver: PlatformDriver;
  readonly project: string;
  readonly home: string;
  /** On top of the sandbox's environment. */
  readonly env: Env;
  readonly cli: Cli;
  /** Those that the test has created or adopted. */
  readonly runs: Run[] = [];
  /** The agent's turns, in the order in which they were started. */
  readonly turns: { runId: string; receipts: readonly Receipt[] }[] = [];
  readonly servers: PlatformServers = new PlatformServers(this);
  readonly #started: Partial<AsyncDisposable>[] = [];
  #platform?: Promise<Platform>;
  #agent?: Promise<AgentLink & { switchboard: Switchboard }>;

  constructor({ config, installation, sandbox, driver, project, home }: TargetOptions) {
    [this.config, this.installation, this.sandbox] = [config, installation, sandbox];
    [this.project, this.home] = [project ?? sandbox.project, home ?? sandbox.home];
    this.driver = driver ?? selectDriver({ ...config, kind: 'node' });
    this.env = home
      ? { ...redirections({ root: sandbox.root, tmp: sandbox.tmp, home }), ...sandbox.ownEnv }
      : {};
    this.cli = createCli(installation, sandbox, {
      cwd: this.project,
      env: this.env,
      timeoutMs: config.timeouts.commandMs,
    });
  }

  /** A fresh sandbox on the lane's install. */
  static async open(
    { config, tempRoot }: { config: LaneConfig; tempRoot: TempRoot },
    installation: Installation,
    tracer: Tracer,
  ): Promise<Target> {
    const options = {
      prefix: installation.prefix,
      env: config.env,
      allow: declaredFiles(config.layout, selectDriver({ ...config, kind: 'node' }).transient),
      tracer,
    };
    return new Target({ config, installation, sandbox: await Sandbox.create(tempRoot, options) });
  }

  get runsDir(): string {
    return path.join(this.project, this.config.layout.runsDir ?? '.');
  }

  /** Started on first use, so that a test of the bins alone starts no server. */
  platform(): Promise<Platform> {
    return (this.#platform ??= Promise.resolve(this.driver.start(this.#context())).then((one) =>
      this.#keep(one),
    ));
  }

  /** The one agent of a platform that starts it by itself. It waits only in a turn that the switchboard expects. */
  sharedAgent(): Promise<AgentLink & { switchboard: Switchboard }> {
    const open = async (): Promise<AgentLink & { switchboard: Switchboard }> => {
      const scripts = this.sandbox.scratchPath('scripts.json');
      const switchboard = new Switchboard((all) => writeScripts(scripts, all));
      const link = await openAgentLink(this, undefined, scripts);
      link.controller.steer = (receipt, origin) => switchboard.route(receipt, origin);
      return { ...link, switchboard };
    };
    return (this.#agent ??= open());
  }

  async switchboard(): Promise<Switchboard> {
    return (await this.sharedAgent()).switchboard;
  }

  #keep<T extends Partial<AsyncDisposable>>(started: T): T {
    this.#started.push(started);
    return started;
  }

  #context(): DriverContext {
    const { project, home, cli, sandbox, installation, env, servers } = this;
    const { timeouts } = this.config;
    return {
      project,
      home,
      cli,
      turnCli: createCli(installation, sandbox, { cwd: project, env, timeoutMs: timeouts.testMs }),
      timeouts,
      sandbox,
      async jsonFile(value) {
        const file = sandbox.scratchPath('value.json');
        await writeJson(file, value);
        return file;
      },
      serve: (name, plan) => servers.serve(name, plan),
      restartServer: (name, how) => servers.restart(name, how),
      agent: async () => (await this.sharedAgent()).command,
    };
  }

  /** Stops the platform, then its servers, then its agent. Each gets its turn, and the first failure is thrown. */
  async [Symbol.asyncDispose](): Promise<void> {
    await runAll(
      ...this.#started
        .splice(0)
        .reverse()
        .map((started) => () => started[Symbol.asyncDispose]?.()),
      () => this.servers[Symbol.asyncDispose](),
      async () => (await this.#agent?.catch(() => undefined))?.[Symbol.asyncDispose](),
    );
  }
}
