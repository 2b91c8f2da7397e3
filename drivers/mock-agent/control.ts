import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import { LOOPBACK } from '../sandbox/loopback.ts';

/** What the agent tells the test, on a socket of its own: whatever stands between them cannot touch it. */
export const receiptSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), text: z.string() }),
  z.object({ type: z.literal('gate'), name: z.string() }),
  z.object({ type: z.literal('end'), stopReason: z.string(), text: z.string() }),
]);
export type Receipt = z.infer<typeof receiptSchema>;
export type Order = 'continue' | 'kill';

export type Report = (receipt: Receipt) => Promise<void>;

/** The agent's end. It goes on only when a receipt is answered, so the test is never behind it. */
export function reportTo(port: number): Report {
  const socket = connect(port, LOOPBACK).on('error', () => socket.destroy());
  const lines = createInterface(socket).on('error', () => undefined);
  const orders = lines[Symbol.asyncIterator]();
  return async (receipt) => {
    socket.write(`${JSON.stringify(receipt)}\n`);
    const order = await orders.next().catch(() => undefined);
    // From the inside, where no pid can have been reused. A test that has gone away counts as the same order.
    if (order?.value !== ('continue' satisfies Order)) process.kill(process.pid, 'SIGKILL');
  };
}
