// The kinds of value that several sections of a config share.
import path from 'node:path';
import { z } from 'zod';
import { placeholdersIn } from './text.ts';

export const text = z.string().min(1, 'must not be empty');

export const binName = text.regex(/^[^/\\]+$/, 'must be the name of a bin, not a path');

export const innerPath = text.refine(
  (value) => !path.win32.isAbsolute(value) && !value.split(/[/\\]/).includes('..'),
  'must be a relative path without ".."',
);

export const scope = z.string().regex(/^@[a-z0-9~][\w.~-]*$/i, 'must look like "@scope"');

export function template(...known: string[]): z.ZodString {
  return z.string().refine((value) => placeholdersIn(value).every((name) => known.includes(name)), {
    error: `has an unknown placeholder; use ${known.map((name) => `{${name}}`).join(', ')}`,
  });
}

export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true });

export const pattern = text.refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'must be a regular expression');

const serviceTemplate = template('port', 'project', 'runsDir', 'package');

/** A server in an installed package. */
export const serviceSchema = z.strictObject({
  /** The installed package that holds the server. The command runs in that package's folder. */
  package: text,
  /** A bin, or `node`, and its arguments. `{port}`, `{project}`, `{runsDir}` and `{package}` are filled in. */
  command: z.tuple([binName], serviceTemplate),
  /** Environment variables for the server, with the same placeholders. */
  env: z.record(text, serviceTemplate).default({}),
  /**
   * Makes the server's Node processes listen on loopback only, and fails their connections to other hosts, with a
   * warning for each. It is a Node preload, so it does not hold other programs.
   */
  loopbackOnly: z.boolean().optional(),
});
export type ServiceSettings = z.output<typeof serviceSchema>;
