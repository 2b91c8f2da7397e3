import { z } from 'zod';
import { Blocked } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { SHORTEST_SECRET } from '../../core/redact.ts';
import type { Harness, Setup } from './harness-schema.ts';

export const REHEARSAL_KEY_VARIABLE = 'PLATFORM_E2E_REHEARSAL_KEY';

interface Source extends Setup {
  kind: string;
  variable: string;
  rotatesIn?: string;
}

export type Credential = Source & { value: string };

/** In order of preference: the harness's own variables, then its provider's. A rehearsal uses none of those. */
export function credentialSources({ id, credentials }: Harness, rehearsal: boolean): Source[] {
  if (rehearsal)
    return credentials.slice(0, 1).map((spec) => ({ ...spec, variable: REHEARSAL_KEY_VARIABLE }));
  return [
    ...credentials.map((spec) => ({
      ...spec,
      variable: `HARNESS_${id.toUpperCase().replaceAll('-', '_')}_${spec.kind}`,
    })),
    ...credentials.flatMap((spec) => (spec.fallback ? [{ ...spec, variable: spec.fallback }] : [])),
  ];
}

/** Without quoting the value, as a parser's own message would. */
function findFault({ kind, value }: Credential): string | undefined {
  if (kind.endsWith('JSON'))
    return parseJson(value, z.looseObject({})).ok ? undefined : 'is not a JSON object';
  if (value.length < SHORTEST_SECRET) return 'is too short to be a credential';
  return /[\s"\\]/.test(value) ? 'has white space, a quote or a backslash in it' : undefined;
}

export function requireCredential(harness: Harness, rehearsal: boolean, env = process.env): Credential {
  const sources = credentialSources(harness, rehearsal);
  // Actions gives a secret that does not exist as an empty variable.
  const found = sources
    .map((source) => ({ ...source, value: env[source.variable]?.trim() ?? '' }))
    .find(({ value }) => value);
  if (!found) {
    const rehearse = harness.rehearsal ? '\nOr add --rehearse, which needs none.' : '';
    throw new Blocked(
      `There is no credential for ${harness.title}.`,
      `Set one of ${sources.map(({ variable }) => variable).join(', ')}.${rehearse}`,
    );
  }
  const fault = findFault(found);
  if (fault) throw new Blocked(`${found.variable} ${fault}.`, 'Set it again, to the credential alone.');
  return found;
}

/** A login that a lane would use up must have somewhere to go. */
export function requireStorable({ variable, rotatesIn }: Credential, storeLogin?: readonly string[]): void {
  if (!rotatesIn || storeLogin) return;
  throw new Blocked(
    `${variable} has a refresh token that works once, so this run would spend the stored login.`,
    'Use an API key or a long-lived token, or set agent.storeLogin to a command that stores the refreshed login.',
  );
}
