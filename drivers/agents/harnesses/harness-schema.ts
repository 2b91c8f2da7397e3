import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { innerPath, pattern, text } from '../../core/fields.ts';
import { Blocked, UsageError } from '../../core/errors.ts';

/** Variables for the harness, and files for its HOME. `{project}` stands for the folder in which it works. */
const setup = {
  env: z.record(text, z.string()).default({}),
  files: z.record(innerPath, z.string()).default({}),
};

const argv = z.tuple([text], z.string());

const pinned = z.strictObject({
  name: text,
  // On an old Node, npm would quietly pick an old release for a range.
  version: z.string().regex(/^\d+\.\d+\.\d+(-[\w.-]+)?$/, 'must be an exact version'),
  installScripts: z.boolean().default(false),
  /** More packages to install beside it, each as NAME@VERSION. */
  also: z.array(text).optional(),
});

const toolCall = z.strictObject({ name: text, arguments: z.record(text, z.union([z.string(), z.number()])) });

export const harnessSchema = z
  .strictObject({
    id: z.string().regex(/^[a-z][a-z0-9-]*$/, 'must have only lower-case letters, digits and "-"'),
    title: text,
    /** How far this preset has been tried. "started" got as far as its vendor's login. None has met its vendor. */
    status: z.enum(['rehearsed', 'started', 'never run']).default('never run'),
    /** Without one, the command is looked for on PATH. */
    npm: pinned.optional(),
    /** What it runs on, where the lane's own Node may not do. It is looked for on PATH. */
    runtime: z
      .strictObject({
        name: z.enum(['node', 'bun']),
        version: text.refine(
          (range) => validRange(range) !== null,
          'must be a version range, such as ">=22"',
        ),
      })
      .optional(),
    /** Starts it as an ACP agent. */
    command: argv.optional(),
    /** The arguments of a server that the ACP agent talks to. It is the same bin, and listens on `{port}`. */
    server: z.array(z.string()).optional(),
    /** The harness's own program, which a platform's launcher starts. */
    native: z
      .strictObject({
        /** Where that is not the package above. */
        npm: pinned.optional(),
        /** One turn on `{prompt}`, with the answer on stdout. */
        command: argv,
        ...setup,
      })
      .optional(),
    ...setup,
    /** The first that is set is used. `{value}` stands for it. */
    credentials: z
      .array(
        z
          .strictObject({
            kind: z.string().regex(/^[A-Z][A-Z_]*$/, 'must be in capitals'),
            fallback: text.optional(),
            /** The harness's login file, where that has a refresh token which works only once. */
            rotatesIn: innerPath.optional(),
            ...setup,
          })
          .refine(({ kind, rotatesIn }) => !rotatesIn || kind.endsWith('JSON'), {
            path: ['rotatesIn'],
            error: 'is only for a kind that ends in JSON',
          }),
      )
      .min(1, 'must name a kind of credential'),
    /** Text in an update which means that the turn has failed, whatever its stop reason says. */
    failureSign: text.optional(),
    /** A pattern for the whole answer of such a turn, where the ACP agent gives no other sign. */
    failedAnswer: pattern.optional(),
    /** What points it at the scripted model, at `{url}`. */
    rehearsal: z
      .strictObject({
        ...setup,
        /** For the ACP agent alone. A launcher chooses the arguments itself. */
        args: z.array(z.string()).default([]),
        /** The model's call that writes `{text}` to `{file}`. Without one, the harness needs its vendor, and is refused. */
        writeTool: toolCall.optional(),
        /** Its call that runs `{command}` in a shell. A plugin's run needs it. */
        shellTool: toolCall.optional(),
      })
      .optional(),
  })
  .refine(({ command, native }) => command ?? native, { path: ['command'], error: 'is missing' });

export type Harness = z.output<typeof harnessSchema>;
export type HarnessPreset = z.input<typeof harnessSchema>;
export type Setup = Pick<Harness, 'env' | 'files'>;
export type PinnedPackage = z.output<typeof pinned>;
export type Rehearsal = NonNullable<Harness['rehearsal']>;

export function requireRehearsal({ title, rehearsal }: Harness): Rehearsal {
  if (rehearsal) return rehearsal;
  throw new UsageError(
    `${title} cannot be rehearsed: its preset has no way to point it at a scripted model.`,
  );
}

/** "acp" is the harness as an ACP agent, and "native" as its own program. */
export type Form = 'acp' | 'native';

export function chooseForm({ dispatch }: { dispatch?: { via: string } }): Form {
  return dispatch?.via === 'launcher' || dispatch?.via === 'plugin' ? 'native' : 'acp';
}

export interface Program {
  npm?: PinnedPackage;
  command: z.output<typeof argv>;
}

export function requireProgram({ title, npm, command, native }: Harness, form: Form): Program {
  if (form === 'acp' && command) return { npm, command };
  if (form === 'native' && native) return { npm: native.npm ?? npm, command: native.command };
  throw form === 'acp'
    ? new Blocked(`${title} speaks no ACP.`, 'Add --dispatch-mode vanilla-ni.')
    : new Blocked(
        `The preset of ${title} has no native program for a launcher.`,
        'Give it the field "native".',
      );
}
