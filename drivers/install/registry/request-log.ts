import { appendFileSync } from 'node:fs';
import type { Server, ServerResponse } from 'node:http';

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
