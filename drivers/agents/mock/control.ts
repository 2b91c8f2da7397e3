import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';

/** What the agent tells the test, on a socket of its own: whatever stands between them cannot touch it. */
export const receiptSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), text: z.string() }),
  z.object({ type: z.literal('gate'), name: z.string() }),
  /** A call to the client: "done", "refused", "not offered", or the answer to a permission request. */
  z.object({ type: z.literal('call'), step: z.string(), outcome: z.string() }),
  z.object({ type: z.literal('cancel') }),
  /** It is about to misbehave. */
  z.object({ type: z.literal('fault'), step: z.string() }),
  /** The client broke the protocol. */
  z.object({ type: z.literal('violation'), message: z.string() }),
  /** It answered a request with an error, or ended a turn that had failed as if it had not. */
  z.object({
    type: z.literal('error'),
    code: z.number().optional(),
    message: z.string(),
    data: z.unknown().optional(),
  }),
  z.object({ type: z.literal('end'), stopReason: z.string(), text: z.string() }),
]);
export type Receipt = z.infer<typeof receiptSchema>;
export type Order = 'continue' | 'kill';

export type Report = (receipt: Receipt) => Promise<void>;

/** The agent's end. It goes on only when a receipt is answered, so the test is never behind it. */
export function reportTo(port: number, beforeDeath: () => Promise<void> = () => Promise.resolve()): Report {
  const socket = connect(port, LOOPBACK).on('error', () => socket.destroy());
  // A gate can be held while later receipts are answered, so each order names its receipt by number.
  const waiting = new Map<string, () => void>();
  let sent = 0;
  // From the inside, where no pid can have been reused. A test that has gone away counts as the same order.
  const die = (): void => void beforeDeath().finally(() => process.kill(process.pid, 'SIGKILL'));
  socket.on('close', die);
  createInterface(socket)
    .on('error', () => undefined)
    .on('line', (line) => {
      const [order, number = ''] = line.split(' ');
      if (order === ('continue' satisfies Order)) waiting.get(number)?.();
      else die();
    });
  return (receipt) =>
    new Promise((resolve) => {
      waiting.set(String(++sent), resolve);
      socket.write(`${JSON.stringify(receipt)}\n`);
    });
}
