import { constants } from 'node:os';
import type { Problem } from '../drivers/core/errors.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** How long interrupted work gets to close what it has opened. */
export const WIND_DOWN_MS = 4000;

/** Holds off the signals that would end this process, so that it can tear down first. */
export class Interrupt implements Disposable {
  signal?: NodeJS.Signals;
  /** Holds the interrupt, once there was one. */
  readonly problems: Problem[] = [];
  readonly happened: Promise<void>;
  #listener: (signal: NodeJS.Signals) => void = () => undefined;

  constructor() {
    this.happened = new Promise((resolve) => {
      this.#listener = (signal) => {
        if (this.signal) return;
        this.signal = signal;
        this.problems.push({ kind: 'failed', message: `The run was interrupted by ${signal}.` });
        resolve();
      };
    });
    for (const signal of SIGNALS) process.on(signal, this.#listener);
  }

  /** What a shell would report had the signal ended the process. */
  get exitCode(): number | undefined {
    return this.signal && 128 + constants.signals[this.signal];
  }

  [Symbol.dispose](): void {
    for (const signal of SIGNALS) process.off(signal, this.#listener);
  }
}
