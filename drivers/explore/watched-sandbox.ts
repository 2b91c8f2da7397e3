// A sandbox that sees every command of a driver, and can put the probe into it or kill it.
import { AsyncLocalStorage } from 'node:async_hooks';
import { readFileSync, rmSync, existsSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { CheckFailure } from '../core/errors.ts';
import { compiledFile } from '../core/own-files.ts';
import type { Argv } from '../core/sandbox/child.ts';
import type { CommandResult } from '../core/sandbox/command.ts';
import { Sandbox, type ExecOptions } from '../core/sandbox/sandbox.ts';
import type { Point } from './case.ts';

export const PROBE_FILE = compiledFile('drivers/explore/probe-main.js');

/** What is done to the commands of one call of the driver. */
export interface Orders {
  /** The value of E2E_PROBE. */
  probe?: string;
  killAfterMs?: number;
  /** It runs beside the next command. */
  together?: boolean;
}

export interface Command extends Orders {
  argv: Argv;
  cwd?: string;
  stdout?: string;
  /** A signal ended it. */
  killed?: boolean;
  ms?: number;
}

/** A command outlasted its limit. That may be the platform, or a busy machine. */
export class Overdue extends Error {}

/** A path without what differs from one run to the next. */
export function maskPath(file: string): string {
  return file
    .replaceAll('\\', '/')
    .replace(/^project\//, '')
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-z]*\d)[a-z\d]{6,}|\b\d+\b/gi, '*')
    .replace(/\*([.-]\*)+/g, '*');
}

export class WatchedSandbox extends Sandbox {
  /** Those of the current case. */
  commands: Command[] = [];
  /** Told when a command starts. It gives the command's limit, and what to call at its end. */
  onCommand?: (limitMs: number) => { limitMs: number; end: (ms: number) => void };
  readonly #orders = new AsyncLocalStorage<Orders>();
  readonly #running = new Set<AbortController>();
  #stopped = false;

  static around(sandbox: Sandbox): WatchedSandbox {
    const { tempRoot, root, prefix, ownEnv: env, tracer } = sandbox;
    return new WatchedSandbox(tempRoot, root, { prefix, env, tracer });
  }

  under<T>(orders: Orders, work: () => Promise<T>): Promise<T> {
    return this.#orders.run(orders, work);
  }

  stop(): void {
    this.#stopped = true;
    for (const running of this.#running) running.abort();
  }

  override async exec(argv: Argv, options: ExecOptions): Promise<CommandResult> {
    const orders = this.#orders.getStore() ?? {};
    const command: Command = { ...orders, argv, cwd: options.cwd };
    this.commands.push(command);
    const running = new AbortController();
    this.#running.add(running);
    if (this.#stopped) running.abort();
    const kill = orders.killAfterMs === undefined ? undefined : AbortSignal.timeout(orders.killAfterMs);
    kill?.addEventListener('abort', () => running.abort());
    const { limitMs = options.timeoutMs, end } = this.onCommand?.(options.timeoutMs) ?? {};
    const env = { ...options.env, ...(orders.probe && this.#probeEnv(orders.probe, options, limitMs)) };
    const started = performance.now();
    try {
      const result = await super.exec(argv, { ...options, env, timeoutMs: limitMs, signal: running.signal });
      Object.assign(command, { stdout: result.stdout, killed: result.code === null });
      return result;
    } catch (error) {
      const isLate = error instanceof CheckFailure && performance.now() - started >= limitMs - 10;
      throw isLate ? new Overdue(error.problem.message) : error;
    } finally {
      this.#running.delete(running);
      command.ms = performance.now() - started;
      end?.(command.ms);
    }
  }

  #probeEnv(probe: string, { env }: ExecOptions, limitMs: number): Record<string, string> {
    const given = env?.NODE_OPTIONS ?? this.env.NODE_OPTIONS ?? '';
    return {
      E2E_PROBE: probe,
      E2E_PROBE_ROOT: this.root,
      E2E_PROBE_PAUSE_MS: String(limitMs / 3),
      NODE_OPTIONS: `${given} --import=${pathToFileURL(PROBE_FILE).href}`.trim(),
    };
  }

  /** The changes that the probe has listed since the last call, and the one that it spoiled. */
  takeProbeNotes(): { points: Point[]; hit?: string } {
    const [log = [], hit = []] = ['log', 'hit', 'go'].map((name) => {
      const file = path.join(this.scratch, `probe.${name}`);
      const lines = existsSync(file) ? readFileSync(file, 'utf8') : '';
      rmSync(file, { force: true });
      return [...lines.matchAll(/^(\w+) (".*")$/gm)].map(([, action = '', name = '']) => ({
        action,
        file: maskPath(String(JSON.parse(name))),
      }));
    });
    const points = log.map(({ action, file }, index) => ({
      action,
      nth: log.slice(0, index + 1).filter((earlier) => earlier.action === action).length,
      file,
    }));
    return { points, hit: hit[0]?.file };
  }
}
