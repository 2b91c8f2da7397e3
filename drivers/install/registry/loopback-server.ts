import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import { listen, LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';

/** Notes each request as its answer begins, so that the log is never behind the client. */
export function logRequests(server: Server, file: string): void {
  appendFileSync(file, '');
  server.prependListener('request', ({ method = '', url = '' }, response) => {
    const writeHead = response.writeHead.bind(response);
    response.writeHead = ((...args: Parameters<ServerResponse['writeHead']>) => {
      appendFileSync(file, `${method} ${url} ${args[0]}\n`);
      return writeHead(...args);
    }) as ServerResponse['writeHead'];
  });
}

export interface LoopbackServer extends AsyncDisposable {
  url: string;
  requestLog: string;
  server: Server;
}

export async function serve(sandbox: Sandbox, answer: RequestListener): Promise<LoopbackServer> {
  const server = createServer(answer);
  const requestLog = sandbox.scratchPath('requests.log');
  logRequests(server, requestLog);
  return {
    url: `http://${LOOPBACK}:${await listen(server)}/`,
    requestLog,
    server,
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

/** A registry that has nothing. The scopes are routed here, so that npm cannot fetch a sibling from elsewhere. */
export function serveRefusals(sandbox: Sandbox): Promise<LoopbackServer> {
  return serve(sandbox, (_request, response) => {
    response.writeHead(404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: 'the scope under test comes from its tarballs only' }));
  });
}
