import { readFile } from 'node:fs/promises';
import { listDependencies } from '../manifest.ts';
import type { Job, Route } from '../npm/client.ts';
import { isNpm12 } from '../npm/locate.ts';
import type { StampedPackage } from '../pack/stamped.ts';
import { isSealed } from '../schema.ts';
import { serveGateway, type Gateway } from './gateway.ts';
import { serveRefusals } from './loopback-server.ts';

/** The one place where npm asks for the packages under test. */
export interface Origin extends Route, AsyncDisposable {
  gateway?: Gateway;
  readRequests(): Promise<string>;
}

/** npm 12 takes a tarball only from the registry of the folder's name, so an alias of a sibling is routed too. */
async function listAliases({ npm, sandbox }: Job, packages: readonly StampedPackage[]): Promise<string[]> {
  const aliases = packages
    .flatMap(({ manifest }) => listDependencies(manifest))
    .filter(({ name, folder }) => name !== folder && packages.some((one) => one.name === name));
  return aliases.length > 0 && (await isNpm12(npm, sandbox)) ? aliases.map(({ folder }) => folder) : [];
}

/** `own` is a registry that holds the packages. Without one, the origin refuses them. */
export async function openOrigin(
  job: Job,
  packages: readonly StampedPackage[],
  own?: { url: string; requestLog: string },
): Promise<Origin> {
  const { sandbox, request } = job;
  const names = [...packages.map(({ name }) => name), ...(own ? await listAliases(job, packages) : [])];
  const unsealed = names.filter((name) => !isSealed(request, name));
  const gateway =
    unsealed.length + request.external.length > 0 ? await serveGateway(job, packages, own?.url) : undefined;
  const started = gateway ?? (own ? undefined : await serveRefusals(sandbox));
  const { url = '', requestLog = '' } = started ?? own ?? {};
  const scopes = [...request.scopes, ...unsealed.map((name) => /^@[^/]+/.exec(name)?.[0])];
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
