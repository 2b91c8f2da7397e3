// eslint-disable-next-line no-restricted-syntax -- the one shared poll
import { setTimeout as pause } from 'node:timers/promises';
import { CheckFailure, FinalFailure } from './errors.ts';
import { duration } from './text.ts';

export interface Wait {
  /** What is awaited, to complete "waiting for ...". */
  reason: string;
  timeoutMs: number;
  /** The longest pause between two probes. */
  intervalMs?: number;
}

export class WaitTimeout extends CheckFailure {
  constructor({ reason, timeoutMs }: Wait) {
    super(`Gave up after ${duration(timeoutMs)} waiting for ${reason}.`);
  }
}

/** Probes until the result is neither undefined nor false. It always probes once more at the deadline. */
export async function pollUntil<T>(
  wait: Wait,
  probe: () => Promise<T | undefined | false> | T | undefined | false,
): Promise<T> {
  const deadline = performance.now() + wait.timeoutMs;
  for (let intervalMs = 10; ; intervalMs = Math.min(intervalMs * 1.5, wait.intervalMs ?? 100)) {
    const result = await probe();
    if (result !== undefined && result !== false) return result;
    const leftMs = deadline - performance.now();
    if (leftMs <= 0) throw new WaitTimeout(wait);
    await pause(Math.min(intervalMs, leftMs));
  }
}

/** Puts a deadline on an event. */
export async function within<T>(wait: Wait, event: Promise<T>): Promise<T> {
  const settled = new AbortController();
  const deadline = pause(wait.timeoutMs, undefined, { signal: settled.signal }).then(() => {
    throw new WaitTimeout(wait);
  });
  try {
    return await Promise.race([event, deadline]);
  } finally {
    settled.abort();
  }
}

/** Whether a wait ended before its deadline, for callers that have something better to say than "gave up". */
export async function inTime(waiting: Promise<unknown>): Promise<boolean> {
  try {
    await waiting;
    return true;
  } catch (error) {
    if (error instanceof WaitTimeout) return false;
    throw error;
  }
}

/** Probes until no `CheckFailure` is thrown. At the deadline the last one stands, since it says what is wrong. */
export async function pollUntilItHolds<T>(wait: Wait, probe: () => Promise<T>): Promise<T> {
  let failure: CheckFailure | undefined;
  const attempt = async (): Promise<{ value: T } | undefined> => {
    try {
      return { value: await probe() };
    } catch (error) {
      if (!(error instanceof CheckFailure) || error instanceof FinalFailure) throw error;
      failure = error;
      return undefined;
    }
  };
  try {
    return (await pollUntil(wait, attempt)).value;
  } catch (error) {
    throw error instanceof WaitTimeout && failure ? failure : error;
  }
}
