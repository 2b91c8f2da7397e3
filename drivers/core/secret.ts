import { appendFileSync } from 'node:fs';
import { z } from 'zod';
import { UsageError } from './errors.ts';
import { parseJson } from './json.ts';
import { mapStrings } from './text.ts';
import { conceal, SHORTEST_SECRET } from './redact.ts';
import type { TempRoot } from './sandbox/temp-root.ts';

export interface Secret {
  variable: string;
  value: string;
}

/** A credentials file also holds harmless strings, such as its scopes and the URL of its issuer. */
const SECRET_FIELD = /token|secret|key|password|credential|^(access|refresh)$/i;
const SHORTEST_FIELD = 16;

/** The value, and for a JSON one each credential inside it, since a program would print just that. */
export function secretsIn(variable: string, given: string): Secret[] {
  const values = [given.trim()];
  const json = parseJson(given.trim(), z.looseObject({}));
  const note = (text: string, key: string): string => {
    if (SECRET_FIELD.test(key) && text.length >= SHORTEST_FIELD && !/^https?:/.test(text))
      values.push(text.trim());
    return text;
  };
  if (json.ok) mapStrings(json.value, note);
  return [...new Set(values)]
    .filter((value) => value.length >= SHORTEST_SECRET)
    .map((value) => ({ variable, value }));
}

/** For variables that the user named: a scan for nothing must not pass. */
export function requireSecrets(variables: readonly string[], env = process.env): Secret[] {
  return variables.flatMap((variable, index) => {
    // What is no name may be the value itself, which must not be shown.
    if (!/^[A-Za-z_]\w*$/.test(variable) || (!(variable in env) && Object.values(env).includes(variable)))
      throw new UsageError(
        `Secret ${index + 1} is not the name of a variable.`,
        'Give the name, without "$".',
      );
    const value = env[variable]?.trim();
    if (!value)
      throw new UsageError(
        `${variable} is ${value === undefined ? 'not set' : 'empty'}, so there is nothing to look for.`,
        'Set it, or leave it out.',
      );
    if (value.length < SHORTEST_SECRET)
      throw new UsageError(
        `${variable} has fewer than ${SHORTEST_SECRET} characters, so it would be found by chance.`,
      );
    return secretsIn(variable, value);
  });
}

/** For a secret that a test comes by, such as a session cookie. */
export function noteSecret(tempRoot: TempRoot, secret: Secret): void {
  conceal([secret.value]);
  appendFileSync(tempRoot.secrets, `${JSON.stringify(secret)}\n`, { mode: 0o600 });
}
