// Verdaccio in a process of its own, so that it loads while the packing goes on: CONFIG_JSON REQUEST_LOG
// It tells its port at once, and holds back all but uploads until its stdin closes.
import { createServer, type Server } from 'node:http';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import { listen } from '../../core/sandbox/loopback.ts';
import { logRequests } from './loopback-server.ts';

const [config = '', requestLog = ''] = process.argv.slice(2);
const front = createServer({ requestTimeout: 0 });
logRequests(front, requestLog);
const port = await listen(front);
const seeded = text(process.stdin);
const loaded = new Promise((resolve) => process.stdout.write(`${port}\n`, resolve)).then(() => {
  // require, since importing a CommonJS package makes Node scan its sources for exports first.
  const verdaccio = createRequire(import.meta.url)('verdaccio') as {
    runServer(config: unknown): Promise<Server>;
  };
  return verdaccio.runServer(JSON.parse(config));
});
front.on('request', (request, response) => {
  // On loopback, compression only costs time.
  delete request.headers['accept-encoding'];
  void Promise.all([loaded, request.method === 'PUT' || seeded]).then(([server]) =>
    server.emit('request', request, response),
  );
});
