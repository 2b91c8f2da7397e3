// The format of a fault file, and its reader.
import { z } from 'zod';
import { CHECK_IDS, checkStage, STAGES } from '../../core/checks.ts';
import { CORRUPTIONS } from '../../platforms/babysitter/journal/corrupt.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { readJsonInput } from '../../core/json.ts';
import { fixtureFile } from '../../core/own-files.ts';
import { innerPath, pattern, template, text } from '../../core/fields.ts';

const patchSchema = z
  .strictObject({
    /** Without one, the file is an installer script, by its name. */
    package: text.optional(),
    file: innerPath,
    find: text.optional(),
    replace: z.string().optional(),
    content: z.string().optional(),
    /** Fields to set in a JSON file. */
    merge: z.record(z.string(), z.unknown()).optional(),
    remove: z.literal(true).optional(),
  })
  .refine(
    ({ find, replace, content, merge, remove }) =>
      [find, content, merge, remove].filter((given) => given !== undefined).length === 1 &&
      (find === undefined) === (replace === undefined),
    'needs exactly one of: find with replace, content, merge, remove',
  );
export type Patch = z.infer<typeof patchSchema>;

const effectSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('corrupt'), kind: z.enum(CORRUPTIONS) }),
  z.strictObject({ type: z.literal('edit'), files: innerPath, find: text, replace: z.string() }),
  z.strictObject({ type: z.literal('remove'), files: innerPath, holding: text.optional() }),
  z.strictObject({
    type: z.literal('write'),
    file: template('home', 'tmp', 'project', 'prefix').regex(
      /^\{\w+\}\/(?!.*\.\.)/,
      'must start with {home}/, {tmp}/, {project}/ or {prefix}/',
    ),
  }),
  z.strictObject({ type: z.literal('daemon'), hidden: z.boolean().default(false) }),
]);
export type SideEffect = z.infer<typeof effectSchema>;

const wrapSchema = z.strictObject({
  bin: z.enum(['orchestrator', 'harness']),
  /** The argument that marks the calls to spoil. The default is every call. */
  when: text.optional(),
  /** Instead of running the bin. */
  reply: z.json().optional(),
  hang: z.literal(true).optional(),
  /** On the bin's stdout. */
  rewrite: z.strictObject({ find: text, replace: z.string() }).optional(),
  /** `after` applies only when stdout matches. */
  ifOutput: pattern.optional(),
  after: z.array(effectSchema).default([]),
});
export type Wrap = z.infer<typeof wrapSchema>;

const interceptSchema = z
  .strictObject({
    path: text.startsWith('/'),
    status: z.number().int().min(200).max(599).default(200),
    /** Instead of the observer's own answer. */
    reply: z.json().optional(),
    /** Chunks of its answer that hold this text are not sent. */
    drop: text.optional(),
  })
  .refine(({ reply, drop }) => (reply === undefined) !== (drop === undefined), 'needs either reply or drop');
export type Intercept = z.infer<typeof interceptSchema>;

const faultSchema = z
  .strictObject({
    id: z.string().regex(/^[a-z0-9][a-z0-9.-]*$/, 'must have only lower-case letters, digits, "." and "-"'),
    description: text.optional(),
    stage: z.enum(STAGES),
    checks: z.array(z.enum(CHECK_IDS)).min(1, 'must name a check'),
    /** What the first failure must say. */
    message: pattern.optional(),
    /** Selects the tests to run, as --grep does. The default is the whole lane. */
    test: pattern.optional(),
    /** It is run in the cluster lane, on the config's stand-in. */
    lane: z.literal('cluster').optional(),
    /** It is run as an upgrade, from the platform without the fault. */
    upgrade: z.boolean().optional(),
    os: z.array(z.enum(['linux', 'darwin', 'win32'])).optional(),
    /** The form of install, for a fault of stage 1. */
    mode: z.enum(['verdaccio', 'tarball', 'installer']).optional(),
    /** The platform gets a made-up credential in this variable. */
    secret: text.optional(),
    patches: z.array(patchSchema).default([]),
    wrap: wrapSchema.optional(),
    observer: interceptSchema.optional(),
  })
  .superRefine(({ stage, checks, patches, wrap, observer, mode, upgrade, lane }, context) => {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    if (checks.length > 0 && !checks.some((id) => checkStage(id) === stage))
      refuse('checks', `must hold a check of the stage "${stage}"`);
    if (patches.length === 0 && !wrap && !observer)
      refuse('patches', 'a fault needs patches, wrap or observer');
    if (stage === 'install' && (wrap ?? observer))
      refuse('stage', 'a fault of stage 1 can only have patches');
    if (stage !== 'install' && mode) refuse('mode', 'is only for a fault of stage 1');
    if (upgrade && (stage === 'install' || lane))
      refuse('upgrade', 'is not for a fault of stage 1 or of the cluster lane');
    if (mode !== 'installer' && patches.some((patch) => !patch.package))
      refuse('patches', 'each must name its package');
  });
export type Fault = z.infer<typeof faultSchema>;

const faultFileSchema = z.strictObject({ schemaVersion: z.literal(1), faults: z.array(faultSchema) });

/** The generic faults, then those of each source: the name of a shipped file, or a path. */
export async function loadFaults(sources: readonly string[]): Promise<Fault[]> {
  const files = await Promise.all(
    ['generic', ...sources].map((source) => fixtureFile('faults', source, '.json')),
  );
  const found = new Map<string, { fault: Fault; file: string }>();
  for (const file of new Set(files)) {
    for (const fault of (await readJsonInput(file, faultFileSchema)).faults) {
      const twin = found.get(fault.id);
      if (twin) throw new UsageError(`${file}: the id "${fault.id}" is taken by a fault in ${twin.file}.`);
      found.set(fault.id, { fault, file });
    }
  }
  return [...found.values()].map(({ fault }) => fault);
}

export function whyNotApplicable({ os, wrap, stage, lane }: Fault, config: LaneConfig): string | undefined {
  if (os && !os.some((name) => name === process.platform)) return `it is for ${os.join(' and ')} only`;
  if (wrap?.bin === 'harness' && config.dispatch.via !== 'harness-cli')
    return `dispatch.via is "${config.dispatch.via}"`;
  if (lane && !config.cluster.standIn) return 'the config has no cluster.standIn';
  if (stage === 'install' && config.install.mode === 'routed')
    return 'install.mode is "routed", so nothing is packed';
  return undefined;
}
