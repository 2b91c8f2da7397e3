import { request as forward, type IncomingMessage } from 'node:http';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { PackedPackage } from '../pack/pack.ts';
import { serve, type LoopbackServer } from './loopback-server.ts';
import { startVerdaccio } from './verdaccio.ts';

const REPOSITORY = '/PROJECT/REPO/';

/** The status with which to refuse a request, if any. */
export type Guard = (request: IncomingMessage) => number | undefined;

export function bearer(token: string): Guard {
  return ({ headers }) => (headers.authorization === `Bearer ${token}` ? undefined : 401);
}

/** Stands in for Artifact Registry: a Verdaccio with these packages, behind a guard and a repository path. */
export async function serveGuarded(
  sandbox: Sandbox,
  packages: readonly PackedPackage[],
  { guard, timeoutMs }: { guard: Guard; timeoutMs: number },
): Promise<LoopbackServer> {
  const verdaccio = startVerdaccio(sandbox, timeoutMs, REPOSITORY);
  const inner = await verdaccio.url();
  await verdaccio.seed(packages);
  const front = await serve(sandbox, (request, response) => {
    const { url = '', method, headers } = request;
    const refusal = url.startsWith(REPOSITORY) ? guard(request) : 404;
    if (refusal) return void response.writeHead(refusal).end('{}');
    // With the Host header, from which Verdaccio makes its tarball URLs.
    const options = { method, headers: { host: headers.host, accept: headers.accept ?? '*/*' } };
    forward(inner + url.slice(REPOSITORY.length), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end();
  });
  return {
    url: new URL(REPOSITORY, front.url).href,
    requestLog: front.requestLog,
    async [Symbol.asyncDispose]() {
      await front[Symbol.asyncDispose]();
      await verdaccio[Symbol.asyncDispose]();
    },
  };
}
