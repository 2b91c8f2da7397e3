import { connect } from 'node:net';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';

/**
 * Something that the agent has received or done. It reaches the test on a socket of its own, so the platform cannot
 * change it.
 */
export type Receipt =
  | {
      /** What happened, such as `prompt`, `gate`, `call` or `end`. */
      type: 'prompt';
      text: string;
    }
  | { type: 'gate'; name: string }
  /** A call to the client: "done", "refused", "not offered", or the answer to a permission request. */
  | { type: 'call'; step: string; outcome: string }
  | { type: 'cancel' }
  /** It is about to misbehave. */
  | { type: 'fault'; step: string }
  /** The client broke the protocol. */
  | { type: 'violation'; message: string }
  /** A real agent broke the protocol, to complete "it sent ...". */
  | { type: 'warning'; message: string }
  /** It answered a request with an error, or ended a turn that had failed as if it had not. */
  | { type: 'error'; code?: number; message: string; data?: unknown }
  | { type: 'end'; stopReason: string; text: string };

export type Order = 'continue' | 'kill';

export type Report = (receipt: Receipt & { session?: string }) => Promise<void>;

/** The agent's end. It goes on only when a receipt is answered, so the test is never behind it. */
export function reportTo(port: number, beforeDeath: () => Promise<void> = () => Promise.resolve()): Report {
  const socket = connect(port, LOOPBACK).on('error', () => undefined);
  // A gate can be held while later receipts are answered, so each order names its receipt by number.
  const waiting = new Map<string, () => void>();
  let sent = 0;
  let unfinished = '';
  // It kills itself, since its own pid cannot have been reused. A test that has gone away counts as that order.
  const die = (): void => void beforeDeath().finally(() => process.kill(process.pid, 'SIGKILL'));
  socket.on('close', die).on('data', (chunk) => {
    const lines = (unfinished + chunk.toString()).split('\n');
    unfinished = lines.pop() ?? '';
    for (const [order, number = ''] of lines.map((line) => line.split(' '))) {
      if (order === ('continue' satisfies Order)) waiting.get(number)?.();
      else die();
    }
  });
  return (receipt) =>
    new Promise((resolve) => {
      waiting.set(String(++sent), resolve);
      socket.write(`${JSON.stringify(receipt)}\n`);
    });
}
