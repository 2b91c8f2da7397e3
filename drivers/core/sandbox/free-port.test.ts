import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { freePort, listen } from './loopback.ts';

test('a port is not handed out twice, even while nothing listens on it', async () => {
  const port = await freePort();
  await expect(freePort(() => port)).rejects.toThrow('is free');
});

test('a port on which another program listens is not handed out', async () => {
  const server = createServer();
  onTestFinished(() => void server.close());
  const port = await listen(server);
  await expect(freePort(() => port)).rejects.toThrow('is free');
});
