import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import { Controller } from './controller.ts';

test('a long receipt arrives whole, with the characters that Unicode calls line breaks', async () => {
  using controller = await Controller.listen();
  const text = '世界 \u2028 \u2029 \u0085 \r\n'.repeat(20_000);
  const receipts = [{ type: 'prompt', text }, { type: 'cancel' }];
  const socket = connect(controller.port, LOOPBACK).on('error', () => undefined);
  socket.write(receipts.map((receipt) => `${JSON.stringify(receipt)}\n`).join(''));

  await controller.received('cancel');
  expect(controller.receipts).toEqual(receipts);
});
