import { writeFile } from 'node:fs/promises';
import { pickEnv, type Env } from '../../core/sandbox/env.ts';
import { LOOPBACK } from '../../core/sandbox/loopback.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { NpmSettings } from './user-settings.ts';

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
 * Text values may be credentials, so the file only refers to variables. `more` is added as it is.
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
