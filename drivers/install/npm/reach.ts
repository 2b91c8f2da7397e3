import { existsSync, readFileSync } from 'node:fs';
import type { default as registryFetch, FetchOptions } from 'npm-registry-fetch';
import validRange from 'semver/ranges/valid.js';
import { isSealed, type Seal } from '../schema.ts';
import { errorMessage } from '../../core/errors.ts';
import { listBundled, listDependencies, type Manifest } from '../manifest.ts';
import type { NpmSettings } from './npmrc.ts';

export const ANSWER_MS = 30_000;

/** The registry from which the user's npm takes a package. */
export function pickRegistry(settings: NpmSettings, name: string): string {
  return String(settings[`${name.split('/')[0] ?? ''}:registry`] ?? settings.registry);
}

/** The registries without which npm cannot install these packages, each with one package that it must serve. */
export function neededRegistries(
  manifests: readonly Manifest[],
  seal: Seal,
  settings: NpmSettings,
): Map<string, string> {
  const isOwn = (name: string): boolean => isSealed(seal, name) || manifests.some((one) => one.name === name);
  const wanted = manifests.flatMap((manifest) =>
    listDependencies(manifest).filter(
      ({ folder, name, range, optional }) =>
        !optional && !isOwn(name) && validRange(range) && !listBundled(manifest).includes(folder),
    ),
  );
  return new Map(wanted.map(({ name }) => [pickRegistry(settings, name), name]));
}

/** One request to a registry, with the CA, proxy and credentials that npm would use. Any status but success throws. */
export async function fetchAsNpm(
  registry: string,
  path: string,
  settings: NpmSettings,
  options: FetchOptions = {},
): ReturnType<typeof registryFetch> {
  const { default: fetch } = await import('npm-registry-fetch');
  const text = (key: string): string | undefined =>
    [settings[key]]
      .flat()
      .filter((value) => typeof value === 'string')
      .join(',') || undefined;
  const cafile = text('cafile');
  return fetch(`/${path}`, {
    ...settings,
    registry,
    proxy: text('https-proxy') ?? text('proxy'),
    ...{ noProxy: text('noproxy') },
    strictSSL: settings['strict-ssl'] !== false,
    ...(cafile && existsSync(cafile) && { ca: readFileSync(cafile, 'utf8') }),
    timeout: ANSWER_MS,
    retry: { retries: 0 },
    ...options,
  });
}

/** The HTTP status of a request that threw, or why there was none. */
export function describeRefusal(error: unknown): number | string {
  const { code, statusCode } = error as { code?: string; statusCode?: number };
  return statusCode ?? code ?? errorMessage(error);
}

/** Asks once for a package, as npm would. Returns the HTTP status, or why there was none. */
export function askOnce(registry: string, name: string, settings: NpmSettings): Promise<number | string> {
  return fetchAsNpm(registry, name.replace('/', '%2f'), settings, { method: 'HEAD' }).then(
    ({ status }) => status,
    describeRefusal,
  );
}
