import { writeFile } from 'node:fs/promises';
import { errorMessage, UsageError } from '../../core/errors.ts';
import { pickEnv, type Env } from '../../core/sandbox/env.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { Npm } from './locate.ts';

export type NpmSettings = Record<string, unknown>;

/** How the user reaches third-party packages. Nothing that changes what an install does is among them. */
const FORWARDED =
  /^(registry|ca|cafile|cert|key|strict-ssl|proxy|https-proxy|noproxy|local-address|nodedir|maxsockets|fetch-.+|@.+:registry|\/\/.+)$/;

/**
 * Reads the user's npm config as npm does from `cwd`.
 * In process: `npm config` hides credentials, and writes a log into the user's cache.
 */
export async function readUserSettings(npm: Npm, cwd: string): Promise<NpmSettings> {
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
  const forwarded = ['registry', ...keys].filter((key) => FORWARDED.test(key));
  return Object.fromEntries(forwarded.map((key) => [key, config.get(key)]));
}

export function credentialsIn(settings: NpmSettings): string[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    typeof value === 'string' && /(_auth|_authToken|_password|^key)$/.test(key) ? [value] : [],
  );
}

export const NETWORK_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  'SSL_CERT_FILE',
  'SSL_CERT_DIR',
  'HTTP_PROXY',
  'HTTPS_PROXY',
  'http_proxy',
  'https_proxy',
];

/**
 * Writes an npmrc into the sandbox and returns the environment in which npm reads it.
 * Text values may be credentials, so the file only refers to variables. `more` is added as it is, and outranks them.
 */
export async function writeNpmrc(sandbox: Sandbox, settings: NpmSettings, more = ''): Promise<Env> {
  const env = pickEnv(process.env, NETWORK_VARIABLES);
  const direct = [settings.noproxy ?? process.env.NO_PROXY ?? process.env.no_proxy, LOOPBACK]
    .flat()
    .filter((host) => typeof host === 'string' && host)
    .map(String)
    .join(',');
  const reference = (value: unknown): string => {
    if (typeof value !== 'string') return JSON.stringify(value);
    const name = `PLATFORM_E2E_NPM_${Object.keys(env).length}`;
    env[name] = value;
    return `\${${name}}`;
  };
  const lines = Object.entries({ ...settings, noproxy: direct }).flatMap(([key, value]: [string, unknown]) =>
    Array.isArray(value)
      ? value.map((item) => `${key}[]=${reference(item)}`)
      : [`${key}=${reference(value)}`],
  );
  const file = sandbox.scratchPath('npmrc');
  await writeFile(file, `${[...lines, more].join('\n')}\n`);
  return {
    ...env,
    NO_PROXY: direct,
    no_proxy: direct,
    npm_config_userconfig: file,
    npm_config_offline: 'false',
  };
}
