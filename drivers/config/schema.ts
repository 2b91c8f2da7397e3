import picomatch from 'picomatch';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { CHECK_IDS, checkStage, STAGES, type Stage } from '../core/checks.ts';
import { harnessCliSchema } from '../platforms/babysitter/harness-cli.ts';
import { driverSchema } from '../platforms/custom.ts';
import type { PlatformDriver } from '../platforms/driver.ts';
import { clusterSchema } from '../platforms/kradle/schema.ts';
import { readerSchema, type JournalReader } from '../platforms/commands/reader.ts';
import { agentSchema } from '../agents/schema.ts';
import { commandsSchema, type OrchestratorCommands } from '../platforms/commands/driver.ts';
import { exploreSchema } from '../explore/schema.ts';
import { listSurfaces, surfaceSchema, type SurfaceSettings } from './surface.ts';
import { binName, innerPath, pattern, serviceSchema, text } from '../core/fields.ts';
import { checkSource, INSTALL_MS, requireInScope, sourceFields } from '../install/schema.ts';
import { stagesSchema, whyWithout } from './stages.ts';

const goldensSchema = z
  .strictObject({
    /** The corpus: the goldens and their manifest. */
    dir: text.optional(),
    /** A corpus must have been captured at this commit or before it. */
    cutoff: text.optional(),
    /** Event types that are neither stored nor compared. */
    ignoreEvents: z.array(text).default([]),
    /** The same for fields of an event's data: `field`, or `TYPE.field`. */
    ignoreFields: z.array(text).default([]),
  })
  .refine(({ dir, cutoff }) => dir !== undefined || cutoff === undefined, {
    path: ['dir'],
    error: 'is missing, so goldens.cutoff would guard nothing',
  });

export type GoldenSettings = z.output<typeof goldensSchema>;

const error = 'must be a whole number of milliseconds above 0, such as 30000';

const budgetsSchema = z.strictObject({
  /** Milliseconds, by stage: the most that its checks may take, over all tests. */
  stages: z.partialRecord(z.enum(STAGES), z.int({ error }).positive({ error })).default({}),
  /** A stage over its budget fails the lane, where it would else be a warning. */
  gating: z.boolean().default(false),
});

export type Budgets = z.output<typeof budgetsSchema>;

const milliseconds = z
  .number()
  .int()
  .positive()
  .max(2 ** 31 - 1);

const dispatchSchema = z.strictObject({
  via: z.enum(['harness-cli', 'acp']).default('acp'),
  harness: harnessCliSchema.optional(),
  /** Other values for the fields above, by the name that `--dispatch-mode` takes. */
  modes: z
    .record(text, z.strictObject({ via: z.string().optional(), harness: z.looseObject({}).optional() }))
    .default({ 'vanilla-ni': {} }),
});

const selectors = z.record(text, text);

const settings = z.strictObject({
  name: text,
  ...sourceFields,
  /** Those left out are not applicable, and their fields are not required. */
  stages: stagesSchema,
  /** Checks that no test has to run, each with its reason. One that runs must still hold. */
  notApplicable: z
    .partialRecord(z.enum(CHECK_IDS.filter((id) => !['install', 'teardown'].includes(checkStage(id)))), text)
    .default({}),
  node: text
    .refine((range) => validRange(range) !== null, 'must be a version range, such as ">=22"')
    .optional(),
  env: z.record(text, z.string()).default({}),
  /** Teaches the framework a platform of any shape. It takes the place of `orchestrator` and `journal.reader`. */
  driver: driverSchema.optional(),
  orchestrator: z.strictObject({ bin: binName, commands: commandsSchema.optional() }).optional(),
  dispatch: dispatchSchema.prefault({}),
  agent: agentSchema.prefault({}),
  /** More variables whose values must stay out of the artifacts. */
  secretEnv: z.array(text).default([]),
  layout: z
    .strictObject({
      runsDir: innerPath.optional(),
      allow: z
        .array(
          innerPath.refine(
            (glob) => /^(home|project|tmp|prefix)(\/|$)/.test(picomatch.scan(glob).base),
            'must start with home/, project/, tmp/ or prefix/',
          ),
        )
        .default([]),
    })
    .prefault({}),
  journal: z
    .strictObject({
      reader: readerSchema.optional(),
      signing: z.strictObject({ publicKey: text, field: text.default('signature') }).optional(),
      /** Also ask which corruptions the platform refuses by itself. */
      corruptions: z.boolean().default(false),
      /** Another name for `corruptions`. */
      ledger: z.boolean().default(false),
    })
    .prefault({}),
  observer: serviceSchema.optional(),
  consoleWeb: serviceSchema.optional(),
  /** Other UIs, by name. */
  surfaces: z.record(text, surfaceSchema).default({}),
  ui: z
    .strictObject({
      accessibility: z.enum(['advisory', 'gating']).default('advisory'),
      ignorePageErrors: z.array(pattern).default([]),
      /** Also test with 200 events and 50 runs. */
      scale: z.boolean().default(false),
      selectors: z
        .object({ observer: selectors, consoleWeb: selectors, kradleWeb: selectors })
        .partial()
        // Optional like the named ones, or the declaration that users compile against would be invalid.
        .catchall(selectors.optional())
        .prefault({}),
    })
    .prefault({}),
  /** A cluster lane attaches to a deployed stack, where any other installs the platform. */
  kind: z.enum(['node', 'cluster']).default('node'),
  cluster: clusterSchema.prefault({}),
  smoke: z.strictObject({ skipBins: z.array(binName).default([]) }).prefault({}),
  /** For `prove`: fault files, or names of shipped ones. */
  faults: z.array(text).default([]),
  browser: z.strictObject({ executablePath: text.optional() }).prefault({}),
  testDir: text.optional(),
  /** Adds the upgrade suite: a folder with the old version's tarballs, or its version on the routed registry. */
  upgradeFrom: text.optional(),
  /** A file of the failures that are on record, and so do not fail a run. */
  knownDefects: text.optional(),
  budgets: budgetsSchema.prefault({}),
  goldens: goldensSchema.prefault({}),
  explore: exploreSchema.prefault({}),
  workers: z.number().int().positive().optional(),
  timeouts: z
    .strictObject({
      installMs: milliseconds.default(INSTALL_MS),
      commandMs: milliseconds.default(30_000),
      agentTurnMs: milliseconds.default(60_000),
      serviceStartMs: milliseconds.default(30_000),
      stopMs: milliseconds.default(3000),
      uiMs: milliseconds.default(10_000),
      testMs: milliseconds.default(120_000),
    })
    .prefault({}),
});

type Settings = Omit<z.output<typeof settings>, 'surfaces'> & { surfaces: SurfaceSettings[] };

/** A preset describes every stage, and what belongs to one that is left out must not be installed or asked for. */
function withinStages(config: z.output<typeof settings>): Settings {
  const { stages, agent, journal } = config;
  return {
    ...config,
    journal: { ...journal, corruptions: journal.corruptions || journal.ledger },
    surfaces: listSurfaces(config),
    ...(!stages.includes('ui') && { observer: undefined, consoleWeb: undefined, surfaces: [] }),
    ...(!stages.includes('dispatch') && { agent: { ...agent, harness: undefined } }),
  };
}

function checkStageFields(
  { stages, driver, orchestrator, layout, observer, surfaces, journal }: Settings,
  context: z.RefinementCtx,
): void {
  const missing = (stage: Stage, value: unknown, ...path: string[]): void => {
    if (stages.includes(stage) && !value)
      context.addIssue({ code: 'custom', path, message: `is missing, and the stage "${stage}" needs it` });
  };
  missing('create', driver ?? orchestrator, 'orchestrator');
  // Other commands with another format may keep their runs anywhere.
  missing(
    'create',
    driver ?? layout.runsDir ?? (orchestrator?.commands && journal.reader),
    'layout',
    'runsDir',
  );
  if (!surfaces.some(({ field }) => field === 'surfaces')) missing('ui', observer, 'observer');
  const commands = orchestrator?.commands;
  for (const name of commands ? (['iterate', 'pending', 'post'] as const) : [])
    missing('dispatch', commands?.[name] !== undefined, 'orchestrator', 'commands', name);
  const refuse = (field: string): void =>
    context.addIssue({
      code: 'custom',
      path: ['journal', field],
      message: "works only with babysitter's journal and verbs",
    });
  if ((driver ?? journal.reader) && journal.signing) refuse('signing');
  if (
    !driver?.capabilities.includes('corruptions') &&
    (driver ?? journal.reader ?? commands) &&
    journal.corruptions
  )
    refuse(journal.ledger ? 'ledger' : 'corruptions');
  if (driver && (commands ?? journal.reader)) {
    const message = 'takes the place of orchestrator.commands and journal.reader, so leave those out';
    context.addIssue({ code: 'custom', path: ['driver'], message });
  }
}

/** A platform as one lane sees it: preset, config and the lane's own overrides merged. */
export const platformSchema = settings.transform(withinStages).superRefine((config, context) => {
  if (config.kind === 'cluster') {
    const why = whyWithout(config, 'create', 'dispatch', 'ui');
    if (why)
      context.addIssue({ code: 'custom', path: ['kind'], message: `there is no cluster lane, since ${why}` });
    for (const name of Object.keys(config.cluster.urls))
      if (!config.surfaces.some((surface) => surface.name === name))
        context.addIssue({
          code: 'custom',
          path: ['cluster', 'urls', name],
          message: 'is not in "surfaces"',
        });
    return;
  }
  checkSource(config, context);
  checkStageFields(config, context);
  for (const { name, field, server } of config.surfaces) {
    const path = field === 'surfaces' ? [field, name] : [field];
    if (server) requireInScope(context, config, server.package, ...path, 'package');
  }
  // The live lane is routed without being asked, so there a missing registry is a prerequisite and no mistake.
  if (config.install.mode === 'routed' && !config.install.routed && !config.agent.harness)
    context.addIssue({
      code: 'custom',
      path: ['install', 'routed', 'registry'],
      message: 'is needed for a routed install',
    });
  if (config.agent.harness && config.agent.transcript)
    context.addIssue({
      code: 'custom',
      path: ['agent', 'transcript'],
      message: 'is for the mock agent, and this lane has a real harness',
    });
  if (config.dispatch.via === 'harness-cli' && !config.dispatch.harness) {
    const message = 'is needed when dispatch.via is "harness-cli"';
    context.addIssue({ code: 'custom', path: ['dispatch', 'harness'], message });
  }
});

export type LaneConfig = z.output<typeof platformSchema>;
export type Timeouts = LaneConfig['timeouts'];

/** Lists and code replace, where other objects merge. */
type Overrides<T> = T extends readonly unknown[] | PlatformDriver | OrchestratorCommands | JournalReader
  ? T
  : T extends object
    ? { [K in keyof T]?: Overrides<T[K]> }
    : T;
export type PlatformSettings = Overrides<Omit<z.input<typeof settings>, 'surfaces'>>;
