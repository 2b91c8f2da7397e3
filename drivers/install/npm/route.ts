import { readFileSync } from 'node:fs';
import type { RoutedSettings } from '../schema.ts';
import { fill } from '../../core/text.ts';
import { Blocked, CheckFailure } from '../../core/errors.ts';
import { ownFile } from '../../core/own-files.ts';
import { execNpm, type Job, type LoggedResult } from './client.ts';
import { decodeUrl } from './debug-log.ts';

/** The token is checked first, because npm would send the name of an unset variable in its place. */
export function requireToken({ tokenEnv, registry }: RoutedSettings, env = process.env): string {
  const token = env[tokenEnv]?.trim();
  if (token) return token;
  throw new Blocked(
    `${tokenEnv} is not set, and a routed install needs it for ${registry}.`,
    `Set it to an access token. For Artifact Registry: export ${tokenEnv}="$(gcloud auth print-access-token)"`,
  );
}

/** Runs npm against the registry. A refused token fails it whatever npm's exit code, which an optional package hides. */
export async function askRegistry(job: Job, routed: RoutedSettings, args: string[]): Promise<LoggedResult> {
  const { registry } = routed;
  const template = readFileSync(ownFile('fixtures/npmrc/artifact-registry.npmrc'), 'utf8');
  const authKey = registry.replace(/^https?:/, '');
  const text = job.request.scopes.map((scope) => fill(template, { scope, registry, authKey })).join('\n');
  const env = { PLATFORM_E2E_REGISTRY_TOKEN: requireToken(routed) };
  const result = await execNpm(job, { origin: registry, npmrc: { text, env } }, args);
  const { origin } = new URL(registry);
  const refused = result.log.retrievals.find(
    ({ source, status }) => (status === 401 || status === 403) && source.startsWith(`${origin}/`),
  );
  if (!refused) return result;
  const what = refused.source.replace(decodeUrl(registry), '');
  throw new CheckFailure(
    `Authentication failed: ${registry} answered HTTP ${refused.status ?? ''} for ${what} to the token in ${routed.tokenEnv}.`,
    {
      class: 'auth-expired',
      fix: 'Get a new token, for an identity that may read this repository. An access token lasts an hour.',
    },
  );
}
