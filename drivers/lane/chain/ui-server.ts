import type { SurfaceSettings } from '../../config/surface.ts';
import { FinalFailure } from '../../core/errors.ts';
import { isListening } from '../../core/sandbox/loopback.ts';
import { describeEnd, type Service } from '../../core/sandbox/service.ts';
import { listOwnProcesses, sweepProcesses } from '../../core/sandbox/sweep.ts';
import { tail } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import { startSurface } from './servers.ts';
import type { Target } from './target.ts';

/** The server of one UI in one test. It starts when its URL is first asked for. */
export class UiServer implements AsyncDisposable {
  /** @internal When it was last started, in milliseconds since the epoch. */
  startedAt = Infinity;
  /** @internal */
  readonly target: Target;
  /** @internal */
  readonly settings: SurfaceSettings;
  #starting?: Promise<Service<string>>;
  /** Set while the server is meant to run. */
  #service?: Service<string>;
  #port?: number;
  #exitReported = false;

  constructor(target: Target, settings: SurfaceSettings) {
    [this.target, this.settings] = [target, settings];
  }

  /** Starts it unless it runs, and gives its URL. After `stop`, it gets the same port again. */
  async start(): Promise<string> {
    if (!this.#starting) this.startedAt = Date.now();
    this.#service = await (this.#starting ??= startSurface(this.target, this.settings, this.#port));
    this.#port = Number(new URL(this.#service.ready).port);
    return this.#service.ready;
  }

  /** Stops it with all that it has started. What its own shutdown leaves behind is for "ui.stop" to report, once. */
  async stop(): Promise<void> {
    const [service, port, { sandbox, config }] = [this.#service, this.#port, this.target];
    this.#service = this.#starting = undefined;
    await service?.[Symbol.asyncDispose]();
    if (!service || !port || !(await isListening(port))) return;
    // The server has left its group.
    const own = await listOwnProcesses(sandbox.tempRoot, sandbox.root);
    const spare = new Map([...own].filter(([, { ports }]) => !ports.includes(port)));
    await sweepProcesses(sandbox.tempRoot, sandbox.root, {
      settleMs: 0,
      stopMs: config.timeouts.stopMs,
      spare,
    });
  }

  /** @internal Fails with its exit and its error if it has ended by itself. A connection breaks before an exit is seen. */
  async requireRunning({ connectionBroke = false } = {}): Promise<void> {
    const child = this.#service?.child;
    if (connectionBroke) await child?.exitsWithin(this.target.config.timeouts.stopMs);
    if (!child || child.running) return;
    this.#exitReported = true;
    throw new FinalFailure(`${this.settings.name} does not answer: its server ${await describeEnd(child)}.`, {
      seen: tail((await child.output()).stderr, 15) || 'nothing on stderr',
      command: child.commandLine,
    });
  }

  /** A server that has died since the last look at its page fails the test all the same. */
  async [Symbol.asyncDispose](): Promise<void> {
    try {
      if (this.#service?.child.running === false && !this.#exitReported)
        await check(this.target.sandbox.tracer, 'ui.start', () => this.requireRunning());
    } finally {
      await this.stop();
    }
  }
}
