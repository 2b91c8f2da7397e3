import { randomBytes } from 'node:crypto';
import { request as forward, type IncomingMessage } from 'node:http';
import type { Job } from '../npm/client.ts';
import { checkPack, writeTarballs, type PackedPackage } from '../pack/pack.ts';
import { serve, type LoopbackServer } from './loopback-server.ts';
import { startVerdaccio } from './verdaccio.ts';

const REPOSITORY = '/PROJECT/REPO/';
const DOWNLOADS = '/artifacts-downloads/namespaces/PROJECT/repositories/REPO/downloads/';

/** The status with which to refuse a request, if any. */
export type Guard = (request: IncomingMessage) => number | undefined;

export function bearer(token: string): Guard {
  return ({ headers }) => (headers.authorization === `Bearer ${token}` ? undefined : 401);
}

/**
 * Stands in for Artifact Registry: packs the source into a Verdaccio, behind a guard and a repository path.
 * Like the real one, it redirects each tarball to an address that names no package.
 */
export async function serveGuarded(
  job: Job,
  guard: Guard,
): Promise<LoopbackServer & { packages: PackedPackage[] }> {
  const packages = await writeTarballs(await checkPack(job), job.sandbox.scratchPath('tarballs'));
  const verdaccio = startVerdaccio(job, REPOSITORY);
  const inner = await verdaccio.url();
  await verdaccio.seed(packages.filter(({ manifest }) => !manifest.private));
  const downloads = new Map<string, string>();
  const front = await serve(job.sandbox, (request, response) => {
    const { url: asked = '', method, headers } = request;
    const url = downloads.get(asked) ?? asked;
    if (url === asked) {
      const refusal = url.startsWith(REPOSITORY) ? guard(request) : 404;
      if (refusal) return void response.writeHead(refusal).end('{}');
      if (url.endsWith('.tgz')) {
        const location = DOWNLOADS + randomBytes(24).toString('base64url');
        downloads.set(location, url);
        return void response.writeHead(307, { location }).end();
      }
    }
    // With the Host header, from which Verdaccio makes its tarball URLs.
    const options = { method, headers: { host: headers.host, accept: headers.accept ?? '*/*' } };
    forward(inner + url.slice(REPOSITORY.length), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    )
      .on('error', () => response.destroy())
      .end();
  });
  return {
    ...front,
    packages,
    url: new URL(REPOSITORY, front.url).href,
    async [Symbol.asyncDispose]() {
      await front[Symbol.asyncDispose]();
      await verdaccio.stop();
    },
  };
}
