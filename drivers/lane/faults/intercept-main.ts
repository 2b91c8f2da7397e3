// Preloaded into the observer, whatever server it is built on. The query of this module's URL says what to spoil.
import { Server, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Intercept } from './schema.ts';

const { path, status, reply, drop } = JSON.parse(
  new URL(import.meta.url).searchParams.get('intercept') ?? '',
) as Intercept;

function dropChunks(request: IncomingMessage, response: ServerResponse, holding: string): void {
  // Compressed chunks could not be read.
  delete request.headers['accept-encoding'];
  const write = response.write.bind(response) as (...args: unknown[]) => boolean;
  response.write = (chunk: string | Uint8Array, ...rest: unknown[]) =>
    write(Buffer.from(chunk).includes(holding) ? '' : chunk, ...rest);
}

const emit = Reflect.get(Server.prototype, 'emit') as (this: Server, ...args: unknown[]) => boolean;
Server.prototype.emit = function (this: Server, ...args: unknown[]): boolean {
  const [event, request, response] = args as [string, IncomingMessage, ServerResponse];
  if (event !== 'request' || request.url?.split('?')[0] !== path) return emit.apply(this, args);
  if (drop === undefined) {
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
    return true;
  }
  dropChunks(request, response, drop);
  return emit.apply(this, args);
};
