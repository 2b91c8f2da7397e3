import { inScope } from '../schema.ts';
import { errorMessage, UsageError } from '../../core/errors.ts';
import type { Npm } from './locate.ts';

export type NpmSettings = Record<string, unknown>;

/** How the user reaches third-party packages. Nothing that changes what an install does is among them. */
const FORWARDED =
  /^(registry|ca|cafile|cert|key|strict-ssl|proxy|https-proxy|noproxy|local-address|nodedir|maxsockets|fetch-.+|@.+:registry|\/\/.+)$/;

/**
 * Reads the user's npm config as npm does from `cwd`, without the routes of the scopes under test.
 * In process: `npm config` hides credentials, and writes a log into the user's cache.
 */
export async function readUserSettings(
  npm: Npm,
  cwd: string,
  scopes: readonly string[],
): Promise<NpmSettings> {
  const [{ default: Config }, { default: definitions }] = await Promise.all([
    import('@npmcli/config'),
    import('@npmcli/config/lib/definitions/index.js'),
  ]);
  // A copy of the environment, since loading exports the settings into it.
  const config = new Config({ ...definitions, npmPath: npm.root, argv: [], env: { ...process.env }, cwd });
  await config.load().catch((error: unknown) => {
    throw new UsageError(`Your npm config could not be read: ${errorMessage(error)}`);
  });
  const keys = [...config.data].flatMap(([layer, { data }]) =>
    layer === 'default' ? [] : Object.keys(data),
  );
  const forwarded = ['registry', ...keys].filter(
    (key) => FORWARDED.test(key) && !inScope(scopes, key.replace(/:registry$/, '/')),
  );
  return Object.fromEntries(forwarded.map((key) => [key, config.get(key)]));
}

export function credentialsIn(settings: NpmSettings): string[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    typeof value === 'string' && /(_auth|_authToken|_password|^key)$/.test(key) ? [value] : [],
  );
}
