import { existsSync, readFileSync } from 'node:fs';
import validRange from 'semver/ranges/valid.js';
import { inScope } from '../schema.ts';
import { errorMessage } from '../../core/errors.ts';
import { listBundled, listDependencies, type Manifest } from '../manifest.ts';
import type { NpmSettings } from './npmrc.ts';

export const ANSWER_MS = 30_000;

/** The registries without which npm cannot install these packages, each with one package that it must serve. */
export function neededRegistries(
  manifests: readonly Manifest[],
  scopes: readonly string[],
  settings: NpmSettings,
): Map<string, string> {
  const wanted = manifests.flatMap((manifest) =>
    listDependencies(manifest).filter(
      ({ folder, name, range, optional }) =>
        !optional && !inScope(scopes, name) && validRange(range) && !listBundled(manifest).includes(folder),
    ),
  );
  return new Map(
    wanted.map(({ name }) => [
      String(settings[`${name.split('/')[0] ?? ''}:registry`] ?? settings.registry),
      name,
    ]),
  );
}

/** Asks once for a package, as npm would. Returns the HTTP status, or why there was none. */
export async function askOnce(
  registry: string,
  name: string,
  settings: NpmSettings,
): Promise<number | string> {
  const { default: registryFetch } = await import('npm-registry-fetch');
  const text = (key: string): string | undefined =>
    [settings[key]]
      .flat()
      .filter((value) => typeof value === 'string')
      .join(',') || undefined;
  const cafile = text('cafile');
  try {
    const response = await registryFetch(`/${name.replace('/', '%2f')}`, {
      ...settings,
      registry,
      method: 'HEAD',
      proxy: text('https-proxy') ?? text('proxy'),
      ...{ noProxy: text('noproxy') },
      strictSSL: settings['strict-ssl'] !== false,
      ...(cafile && existsSync(cafile) && { ca: readFileSync(cafile, 'utf8') }),
      timeout: ANSWER_MS,
      retry: { retries: 0 },
    });
    return response.status;
  } catch (error) {
    const { code, statusCode } = error as { code?: string; statusCode?: number };
    return statusCode ?? code ?? errorMessage(error);
  }
}
