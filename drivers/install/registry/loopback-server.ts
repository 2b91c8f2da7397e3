import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { listen, LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { logRequests } from './request-log.ts';

export interface LoopbackServer extends AsyncDisposable {
  url: string;
  requestLog: string;
}

export async function serve(
  sandbox: Sandbox,
  answer: RequestListener,
): Promise<LoopbackServer & { server: Server }> {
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

/** A registry that has nothing. Without one, npm would quietly fetch a sibling that it finds unsuitable. */
export function serveRefusals(sandbox: Sandbox): Promise<LoopbackServer> {
  return serve(sandbox, (_request, response) => {
    response.writeHead(404, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: 'the scope under test comes from its tarballs only' }));
  });
}
