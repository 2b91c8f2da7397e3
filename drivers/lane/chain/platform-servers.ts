import { CheckFailure, combineFailures, runAll, UsageError } from '../../core/errors.ts';
import { describeEnd, type Service } from '../../core/sandbox/service.ts';
import { listOwnProcesses, sweepProcesses, type Survivor } from '../../core/sandbox/sweep.ts';
import { count, tail } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { ServerPlan, Stop } from '../../platforms/driver.ts';
import { startServer, type ServerHost } from './servers.ts';

interface Entry {
  name: string;
  plan: ServerPlan;
  port?: number;
  /** Set while it is meant to run. */
  service?: Service<string>;
}

/** The servers that a driver has started in one test, in their order. */
export class PlatformServers implements AsyncDisposable {
  readonly #host: ServerHost;
  readonly #entries: Entry[] = [];

  constructor(host: ServerHost) {
    this.#host = host;
  }

  serve(name: string, plan: ServerPlan): Promise<string> {
    const entry = { name, plan };
    this.#entries.push(entry);
    return this.#start(entry);
  }

  async #start(entry: Entry): Promise<string> {
    const { name, plan, port } = entry;
    const options = { port, stops: 'group', ready: plan.ready } as const;
    entry.service = await startServer(this.#host, name, { env: {}, ...plan }, options);
    entry.port = Number(new URL(entry.service.ready).port);
    return entry.service.ready;
  }

  async #stop(entry: Entry, how: Stop = 'stop'): Promise<void> {
    const { service } = entry;
    entry.service = undefined;
    if (how === 'kill') await service?.child.kill();
    await service?.[Symbol.asyncDispose]();
  }

  async restart(name: string, how?: Stop): Promise<void> {
    const entry = this.#entries.find((one) => one.name === name);
    if (!entry) throw new UsageError(`restartServer: the driver has not called serve for "${name}".`);
    await this.#stop(entry, how);
    await this.#start(entry);
  }

  /** Starts them afresh, to learn which processes are whose. Then each gets SIGTERM alone, as `kill` sends it. */
  async requireShutdown(): Promise<string> {
    const [{ tempRoot, root }, { stopMs }] = [this.#host.sandbox, this.#host.config.timeouts];
    if (this.#entries.length === 0) throw new UsageError('The driver has started no server with "serve".');
    for (const entry of this.#entries.toReversed()) await this.#stop(entry);
    const others = new Map<Entry, Map<string, Survivor>>();
    for (const entry of this.#entries) {
      others.set(entry, await listOwnProcesses(tempRoot, root));
      await this.#start(entry);
    }
    const faults: string[] = [];
    for (const entry of this.#entries.toReversed()) {
      await entry.service?.child.signal('SIGTERM');
      const ended = await entry.service?.child.exitsWithin(stopMs);
      const limits = { settleMs: stopMs, stopMs, spare: others.get(entry) };
      const { found } = await sweepProcesses(tempRoot, root, limits);
      const what = ended ? 'ends on SIGTERM, but orphans its server' : 'does not end on SIGTERM';
      if (found.length > 0) faults.push(`The command of ${entry.name} ${what}`);
      await this.#stop(entry);
    }
    if (faults.length > 0) throw combineFailures(faults);
    return `${count(this.#entries.length, 'server ends', 'servers end')} on SIGTERM`;
  }

  /** A server that has ended by itself fails the test, whatever else held. */
  async #requireRunning({ name, service }: Entry): Promise<void> {
    if (!service || service.child.running) return;
    const { child } = service;
    await check(this.#host.sandbox.tracer, 'teardown.servers', async () => {
      throw new CheckFailure(`During the test, ${name} ${await describeEnd(child)}.`, {
        seen: tail((await child.output()).stderr, 15) || 'nothing on stderr',
        command: child.commandLine,
      });
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    const entries = this.#entries.splice(0).reverse();
    return runAll(
      ...entries.map((entry) => () => this.#requireRunning(entry)),
      ...entries.map((entry) => () => this.#stop(entry)),
    );
  }
}
