// Keeps every core busy with cases, and shares the time fairly among their kinds.
import type { Kind } from './case.ts';
import type { Subject } from './subject.ts';
import { Worker } from './worker.ts';

/** The share of the time that each kind gets. */
export const SHARES: Record<Kind, number> = { programs: 0.45, crashes: 0.4, races: 0.15 };

/** A command has stalled after this many times the usual, and its core goes to another case. */
const STALL = { times: 6, leastMs: 2000, workersPerCore: 8 };

/** The search was ended before this case had its result. */
export class Stopped extends Error {}

interface Job {
  kind: Kind;
  /** It confirms or shrinks a finding. */
  isUrgent: boolean;
  start(): void;
  drop(): void;
}

export class Pool {
  /** Once a hang is on record, another is not waited out. */
  knowsHang = false;
  readonly #subject: Subject;
  readonly #cores: number;
  readonly #workers: Worker[] = [];
  readonly #idle: Worker[] = [];
  readonly #spent: Record<Kind, number> = { programs: 0, crashes: 0, races: 0 };
  #queue: Job[] = [];
  #busy = 0;
  #running = 0;
  #usualMs = 0;
  #accepts: 'all' | 'urgent' | 'none' = 'all';

  constructor(subject: Subject, cores: number) {
    [this.#subject, this.#cores] = [subject, cores];
  }

  async run<T>(kind: Kind, isUrgent: boolean, work: (worker: Worker) => Promise<T>): Promise<T> {
    await new Promise<void>((start, reject) => {
      this.#queue.push({ kind, isUrgent, start, drop: () => reject(new Stopped()) });
      this.#schedule();
    });
    const started = performance.now();
    let hasCore = true;
    const release = (): void => {
      if (!hasCore) return;
      hasCore = false;
      this.#busy--;
      this.#spent[kind] += performance.now() - started;
      // Later, so that the next step of a shrink is in the queue by then.
      setImmediate(() => this.#schedule());
    };
    let worker = this.#idle.pop();
    try {
      if (!worker)
        this.#workers.push((worker = new Worker(this.#subject, await this.#subject.createSandbox())));
      worker.sandbox.onCommand = (limitMs) => this.#watchCommand(limitMs, release);
      const result = await work(worker).catch((error: unknown) => {
        if (this.#accepts !== 'none') throw error;
      });
      if (this.#accepts === 'none') throw new Stopped();
      return result as T;
    } finally {
      if (worker) this.#idle.push(worker);
      this.#running--;
      release();
      setImmediate(() => this.#schedule());
    }
  }

  /** Starts no new case, but goes on with what findings need. */
  windDown(): void {
    if (this.#accepts === 'all') this.#accepts = 'urgent';
    this.#schedule();
  }

  stop(): void {
    this.#accepts = 'none';
    for (const worker of this.#workers) worker.sandbox.stop();
    this.#schedule();
  }

  #watchCommand(limitMs: number, release: () => void): { limitMs: number; end: (ms: number) => void } {
    const stallMs = Math.ceil(Math.max(STALL.leastMs, STALL.times * (this.#usualMs || limitMs)));
    const stalled = AbortSignal.timeout(stallMs);
    stalled.addEventListener('abort', release);
    return {
      limitMs: this.knowsHang ? Math.min(limitMs, stallMs) : limitMs,
      end: (ms) => {
        stalled.removeEventListener('abort', release);
        if (ms < stallMs) this.#usualMs = this.#usualMs ? 0.9 * this.#usualMs + 0.1 * ms : ms;
      },
    };
  }

  #schedule(): void {
    const isWanted = ({ isUrgent }: Job): boolean =>
      this.#accepts === 'all' || (this.#accepts === 'urgent' && isUrgent);
    for (const job of this.#queue) if (!isWanted(job)) job.drop();
    const used = ({ kind }: Job): number => this.#spent[kind] / SHARES[kind];
    this.#queue = this.#queue
      .filter(isWanted)
      .sort((a, b) => used(a) - used(b) || Number(b.isUrgent) - Number(a.isUrgent));
    while (
      this.#queue.length > 0 &&
      this.#busy < this.#cores &&
      this.#running < this.#cores * STALL.workersPerCore
    ) {
      this.#busy++;
      this.#running++;
      this.#queue.shift()?.start();
    }
  }
}
