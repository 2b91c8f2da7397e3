// Verdaccio in a process of its own, so that it loads while the packing goes on.
import type { Server } from 'node:http';
import { createRequire } from 'node:module';
import { listen } from '../../sandbox/loopback.ts';

// require, since importing a CommonJS package makes Node scan its sources for exports first.
const { runServer } = createRequire(import.meta.url)('verdaccio') as {
  runServer: (config: unknown) => Promise<Server>;
};

const server = await runServer(JSON.parse(process.argv[2] ?? ''));
process.stdout.write(`${JSON.stringify({ port: await listen(server) })}\n`);
