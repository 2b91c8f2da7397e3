import { z } from 'zod';
import { innerPath, text } from '../../core/fields.ts';
import { UsageError } from '../../core/errors.ts';

/** Variables for the harness, and files for its HOME. */
const setup = {
  env: z.record(text, z.string()).default({}),
  files: z.record(innerPath, z.string()).default({}),
};

export const harnessSchema = z.strictObject({
  id: z.string().regex(/^[a-z][a-z0-9-]*$/, 'must have only lower-case letters, digits and "-"'),
  title: text,
  /** How far this preset has been tried. None has met its vendor. */
  status: z.enum(['rehearsed', 'never run']).default('never run'),
  /** Without one, the command is looked for on PATH. */
  npm: z
    .strictObject({
      name: text,
      // On an old Node, npm would quietly pick an old release for a range.
      version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.]+)?$/, 'must be an exact version'),
      installScripts: z.boolean().default(false),
    })
    .optional(),
  /** Starts it as an ACP agent. */
  command: z.tuple([text], z.string()),
  ...setup,
  /** The first that is set is used. `{value}` stands for it. */
  credentials: z
    .array(
      z.strictObject({
        kind: z.string().regex(/^[A-Z][A-Z_]*$/, 'must be in capitals'),
        fallback: text.optional(),
        ...setup,
      }),
    )
    .min(1, 'must name a kind of credential'),
  /** Text in an update which means that the turn has failed, whatever its stop reason says. */
  failureSign: text.optional(),
  /** What points it at the scripted model, at `{url}`. */
  rehearsal: z
    .strictObject({
      ...setup,
      args: z.array(z.string()).default([]),
      /** The model's call that writes `{text}` to `{file}`. */
      writeTool: z.strictObject({ name: text, arguments: z.record(text, z.string()) }),
    })
    .optional(),
});

export type Harness = z.output<typeof harnessSchema>;
export type HarnessPreset = z.input<typeof harnessSchema>;
export type Setup = Pick<Harness, 'env' | 'files'>;
export type Rehearsal = NonNullable<Harness['rehearsal']>;

export function requireRehearsal({ title, rehearsal }: Harness): Rehearsal {
  if (rehearsal) return rehearsal;
  throw new UsageError(
    `${title} cannot be rehearsed: its preset has no way to point it at a scripted model.`,
  );
}
