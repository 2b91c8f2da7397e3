// npm routes by scope, or else as a whole. Where the packages under test are no whole scope, this server stands in
// for the registry: it answers for those, and passes every other request on to the registry that npm would have asked.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { request as forward } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { fitsRange } from '../manifest.ts';
import type { Job } from '../npm/client.ts';
import { decodeUrl } from '../npm/debug-log.ts';
import { describeRefusal, fetchAsNpm, pickRegistry } from '../npm/reach.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { isSealed, parseSpec } from '../schema.ts';
import { serve, type LoopbackServer } from './loopback-server.ts';

/** npm's own limit on a quiet connection. */
const QUIET_MS = 300_000;
const versionsSchema = z.object({ versions: z.record(z.string(), z.unknown()).default({}) });

export interface Gateway extends LoopbackServer {
  /** The other releases of packages under test that it lets through, each as `name@range`. It may grow. */
  releases: string[];
  /** The registries that gave no answer, with the reason. */
  unreached: Map<string, string>;
}

/** `own` is the registry that holds the packages. Without one, they are refused. */
export async function serveGateway(
  job: Job,
  packages: readonly StampedPackage[],
  own?: string,
): Promise<Gateway> {
  const settings = await job.settings();
  const releases = [...job.request.external];
  const unreached = new Map<string, string>();
  const registries: string[] = [];

  const askRemote = (registry: string, path: string, accept = '*/*'): ReturnType<typeof fetchAsNpm> =>
    fetchAsNpm(registry, path, settings, {
      headers: { accept },
      timeout: Number(settings['fetch-timeout'] ?? QUIET_MS),
    }).catch((error: unknown) => {
      const why = describeRefusal(error);
      if (typeof why === 'string') unreached.set(registry, why);
      throw error;
    });

  /** With the registry's tarballs moved here, since npm 12 takes none from another host than its registry's. */
  const readRemote = async (name: string, accept?: string): Promise<string> => {
    const registry = pickRegistry(settings, name).replace(/\/*$/, '/');
    if (!registries.includes(registry)) registries.push(registry);
    const body = await (await askRemote(registry, name.replace('/', '%2f'), accept)).text();
    return body.replaceAll(`"${registry}`, `"${server.url}-/${registries.indexOf(registry)}/`);
  };

  // With the Host header, from which Verdaccio makes its tarball URLs.
  const askOwn = (
    origin: string,
    { url = '', headers: { host } }: IncomingMessage,
  ): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      forward(origin + url.slice(1), { headers: { host } }, resolve)
        .on('error', reject)
        .end();
    });

  /** This source's version is the latest, so npm takes it for every range that allows it. */
  const mergeReleases = async (
    request: IncomingMessage,
    { name, version }: StampedPackage,
    ranges: string[],
  ): Promise<string> => {
    const read = (body: string): [string, unknown][] =>
      Object.entries(versionsSchema.parse(JSON.parse(body)).versions);
    const others = read(await readRemote(name)).filter(
      ([other]) => other !== version && ranges.some((range) => fitsRange(other, range)),
    );
    const ours = own ? read(await text(await askOwn(own, request))) : [];
    const versions = Object.fromEntries([...others, ...ours]);
    return JSON.stringify({ name, 'dist-tags': own ? { latest: version } : {}, versions });
  };

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<unknown> => {
    const url = request.url ?? '';
    const [, index, inRegistry = ''] = /^\/-\/(\d+)\/(.*)/.exec(url) ?? [];
    const moved = registries[Number(index)];
    if (moved) return pipeline((await askRemote(moved, inRegistry)).body, response);
    const [, name = '', rest] = /^\/((?:@[^/]+\/)?[^/?]+)(\/.+)?/.exec(decodeUrl(url)) ?? [];
    const packed = packages.find((one) => one.name === name);
    if (!packed && !isSealed(job.request, name)) {
      if (!rest) return response.end(await readRemote(name, request.headers.accept));
      return pipeline((await askRemote(pickRegistry(settings, name), url.slice(1))).body, response);
    }
    const ranges = releases.map(parseSpec).flatMap((spec) => (spec.name === name && spec.range) || []);
    // What is let through may grow between two installs.
    response.setHeader('cache-control', 'no-store');
    if (packed && !rest && ranges.length > 0)
      return response.end(await mergeReleases(request, packed, ranges));
    if (!own) return response.writeHead(404).end('{}');
    const reply = await askOwn(own, request);
    return pipeline(reply, response.writeHead(reply.statusCode ?? 502));
  };

  const server = await serve(job.sandbox, (request, response) => {
    answer(request, response).catch((error: unknown) => {
      const why = describeRefusal(error);
      if (response.headersSent) response.destroy();
      else response.writeHead(typeof why === 'number' ? why : 502).end('{}');
    });
  });
  return { ...server, releases, unreached };
}
