import { readFile } from 'node:fs/promises';
import type { Job, Route } from '../npm/client.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { isSealed } from '../schema.ts';
import { serveGateway, type Gateway } from './gateway.ts';
import { serveRefusals } from './loopback-server.ts';

/** The one place where npm asks for the packages under test. */
export interface Origin extends Route, AsyncDisposable {
  gateway?: Gateway;
  readRequests(): Promise<string>;
}

/** `own` is a registry that holds the packages. Without one, the origin refuses them. */
export async function openOrigin(
  job: Job,
  packages: readonly StampedPackage[],
  own?: { url: string; requestLog: string },
): Promise<Origin> {
  const { sandbox, request } = job;
  const unsealed = packages.filter(({ name }) => !isSealed(request, name));
  const gateway =
    unsealed.length + request.external.length > 0 ? await serveGateway(job, packages, own?.url) : undefined;
  const started = gateway ?? (own ? undefined : await serveRefusals(sandbox));
  const { url = '', requestLog = '' } = started ?? own ?? {};
  const scopes = [...request.scopes, ...unsealed.map(({ name }) => /^@[^/]+/.exec(name)?.[0])];
  return {
    origin: url,
    keys: [...new Set(scopes.map((scope) => (scope ? `${scope}:registry` : 'registry')))],
    gateway,
    readRequests: async () => (await readFile(requestLog, 'utf8')).replace(/^PUT .*\n/gm, ''),
    async [Symbol.asyncDispose]() {
      await started?.[Symbol.asyncDispose]();
    },
  };
}
