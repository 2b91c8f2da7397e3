// Verdaccio in a process of its own, so that it loads while the packing goes on: CONFIG_JSON REQUEST_LOG
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import { listen } from '../../sandbox/loopback.ts';
import { logRequests } from './request-log.ts';

// require, since importing a CommonJS package makes Node scan its sources for exports first.
const { runServer } = createRequire(import.meta.url)('verdaccio') as {
  runServer: (config: unknown) => Promise<Server>;
};

const [config = '', requestLog = ''] = process.argv.slice(2);
const server = await runServer(JSON.parse(config));
logRequests(server, requestLog);
process.stdout.write(`${JSON.stringify({ port: await listen(server) })}\n`);
