import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { compiledFile } from '../own-files.ts';

// The name resolves to the script's own server, so nothing leaves the machine even if the preload lets it through.
const SCRIPT = `
  import { once } from 'node:events';
  import http from 'node:http';
  import https from 'node:https';
  const server = http.createServer((_request, response) => response.end()).listen(0);
  await once(server, 'listening');
  const { address, port } = server.address();
  const lookup = (_name, { all }, done) => done(null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);
  const ask = (client, host) =>
    once(client.get({ host, port, lookup }), 'response').then(([reply]) => reply.statusCode, ({ code }) => code);
  const answers = [await ask(http, '127.0.0.1'), await ask(http, 'updates.test'), await ask(https, 'updates.test')];
  console.log(JSON.stringify([address, ...answers]));
  process.exit();
`;

test('loopbackOnly keeps a server on loopback and from calling out, and says so', async () => {
  const preload = pathToFileURL(compiledFile('drivers/core/sandbox/loopback-main.js')).href;
  const { stdout, stderr } = await execa(process.execPath, [
    '--import',
    preload,
    '--input-type=module',
    '-e',
    SCRIPT,
  ]);
  expect(JSON.parse(stdout)).toEqual(['127.0.0.1', 200, 'ENOTFOUND', 'ENOTFOUND']);
  expect(stderr).toMatch(/asked to listen on more than loopback[^]*tried to reach updates\.test/);
});
