import picomatch from 'picomatch';
import validRange from 'semver/ranges/valid.js';
import { z } from 'zod';
import { CHECK_IDS, checkStage, STAGES, type Stage } from '../core/checks.ts';
import { harnessCliSchema } from '../platforms/babysitter/harness-cli.ts';
import { launcherSchema } from '../platforms/babysitter/launcher.ts';
import { driverSchema } from '../platforms/custom.ts';
import type { PlatformDriver } from '../platforms/driver.ts';
import { clusterSchema } from '../platforms/kradle/schema.ts';
import { readerSchema, type JournalReader } from '../platforms/commands/reader.ts';
import { agentSchema } from '../agents/schema.ts';
import { commandsSchema, type OrchestratorCommands } from '../platforms/commands/driver.ts';
import { exploreSchema } from '../explore/schema.ts';
import { listSurfaces, sessionPageSchema, surfaceSchema, type SurfaceSettings } from './surface.ts';
import { binName, innerPath, pattern, serviceSchema, text } from '../core/fields.ts';
import { checkSource, INSTALL_MS, requireInScope, sourceFields } from '../install/schema.ts';
import { stagesSchema, whyWithout } from './stages.ts';

const goldensSchema = z
  .strictObject({
    /** The folder of the goldens and their manifest. */
    dir: text.optional(),
    /** A git revision. Every golden must have been captured at it or before it. */
    cutoff: text.optional(),
    /** Event types that are neither stored nor compared. */
    ignoreEvents: z.array(text).default([]),
    /** Fields of an event's data that are neither stored nor compared: `field`, `outer.inner` or `TYPE.field`. */
    ignoreFields: z.array(text).default([]),
  })
  .refine(({ dir, cutoff }) => dir !== undefined || cutoff === undefined, {
    path: ['dir'],
    error: 'is missing, so goldens.cutoff would guard nothing',
  });

export type GoldenSettings = z.output<typeof goldensSchema>;

const error = 'must be a whole number of milliseconds above 0, such as 30000';

const budgetsSchema = z.strictObject({
  /**
   * For each stage, the most milliseconds that its checks may take over all tests.
   * @example stages: { install: 120_000, ui: 60_000 }
   */
  stages: z.partialRecord(z.enum(STAGES), z.int({ error }).positive({ error })).default({}),
  /** Makes a stage that is over its budget fail the run. Otherwise it is a warning. */
  gating: z.boolean().default(false),
});

export type Budgets = z.output<typeof budgetsSchema>;

const milliseconds = z
  .number()
  .int()
  .positive()
  .max(2 ** 31 - 1);

const dispatchSchema = z.strictObject({
  /**
   * With `harness-cli`, the platform's own harness CLI starts the agent. With `acp`, the driver's `dispatch` does, or
   * else the framework. With `launcher`, the platform's launcher starts a real harness's own program for each task. With
   * `plugin`, it starts that once, and the harness drives the run.
   */
  via: z.enum(['harness-cli', 'acp', 'launcher', 'plugin']).default('acp'),
  /** The platform's harness CLI, which is its command for running an agent. */
  harness: harnessCliSchema.optional(),
  /** The platform's command for starting a harness's own program, and the plugin that it installs into one. */
  launcher: launcherSchema.optional(),
  /** Other values for `via` and `harness`, under the names that `--dispatch-mode` takes. */
  modes: z
    .record(text, z.strictObject({ via: z.string().optional(), harness: z.looseObject({}).optional() }))
    .default({ 'vanilla-ni': {} }),
});

const selectors = z.record(text, text);

const settings = z.strictObject({
  /** The platform's name in the output and in the evidence. It is required unless a preset gives it. */
  name: text,
  ...sourceFields,
  /**
   * The stages that the platform has. The default is all six. The fields of a stage that is left out are not required.
   */
  stages: stagesSchema,
  /**
   * Checks that no test has to run, each with the reason. If a test does run one, it must still hold.
   * @example notApplicable: { 'dispatch.file': 'our agents write no files' }
   */
  notApplicable: z
    .partialRecord(z.enum(CHECK_IDS.filter((id) => !['install', 'teardown'].includes(checkStage(id)))), text)
    .default({}),
  /**
   * The range of Node versions that the platform runs on. On any other, the run is blocked.
   * @example node: '>=22'
   */
  node: text
    .refine((range) => validRange(range) !== null, 'must be a version range, such as ">=22"')
    .optional(),
  /** Environment variables for every command of the platform. */
  env: z.record(text, z.string()).default({}),
  /** Your own driver, for a platform that no preset fits. It takes the place of `orchestrator` and `journal.reader`. */
  driver: driverSchema.optional(),
  /** The platform's command-line program, for a config without a `driver`. */
  orchestrator: z
    .strictObject({
      /** The name of its bin. It is looked up among the installed packages only, and never on PATH. */
      bin: binName,
      /** Functions that work that bin, if its commands are not babysitter's. */
      commands: commandsSchema.optional(),
    })
    .optional(),
  /** How the agent is started for a task. */
  dispatch: dispatchSchema.prefault({}),
  /** Which agent answers the tasks. */
  agent: agentSchema.prefault({}),
  /** Further environment variables whose values must stay out of the reports. */
  secretEnv: z.array(text).default([]),
  /** Where the platform may leave files. Teardown fails on any other file. */
  layout: z
    .strictObject({
      /** The folder that holds the runs, from the project folder. */
      runsDir: innerPath.optional(),
      /**
       * Globs of other files that may be left. Each starts with `home/`, `project/`, `tmp/` or `prefix/`.
       * @example allow: ['home/.acme/config.json']
       */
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
  /** How the platform's journal is read and checked. */
  journal: z
    .strictObject({
      /** Functions that read the journal, if its format is not babysitter's. */
      reader: readerSchema.optional(),
      /** Requires a signature on every event. */
      signing: z
        .strictObject({
          /** The path of the public key, as a PEM file. */
          publicKey: text,
          /** The field of an event that holds its signature. */
          field: text.default('signature'),
        })
        .optional(),
      /** Adds a test that reports which kinds of damage to a journal the platform refuses. Its answers fail nothing. */
      corruptions: z.boolean().default(false),
      /** Another name for `corruptions`. */
      ledger: z.boolean().default(false),
    })
    .prefault({}),
  /** The server of the observer, which is babysitter's dashboard of runs. */
  observer: serviceSchema.optional(),
  /** The server of console-web, which is the thread view of the `fabric` platform. */
  consoleWeb: serviceSchema
    .extend({
      /** The driver of the sessions that it keeps beside the platform's runs, or the path of a module that exports one. */
      sessions: z.union([text, driverSchema]).optional(),
    })
    .optional(),
  /** The page on which a person talks to the agent. */
  sessionPage: sessionPageSchema.optional(),
  /** Other UIs, by name. */
  surfaces: z.record(text, surfaceSchema).default({}),
  /** Settings for the checks in the browser. */
  ui: z
    .strictObject({
      /**
       * With `gating`, a violation that axe-core finds in a main view fails the run. The report lists violations
       * either way.
       */
      accessibility: z.enum(['advisory', 'gating']).default('advisory'),
      /**
       * Regular expressions for uncaught page errors that should fail nothing. The run warns of each error that they
       * hide.
       */
      ignorePageErrors: z.array(pattern).default([]),
      /** Adds a test of the UIs with 50 runs and 200 events, as `--scale` does. */
      scale: z.boolean().default(false),
      /** Replaces selectors of the shipped page objects. A name that does not exist is an error. */
      selectors: z
        .object({
          /**
           * The observer's selectors, by name.
           * @example observer: { cards: '.run' }
           */
          observer: selectors,
          /** The selectors of console-web, by name. */
          consoleWeb: selectors,
          /** The selectors of kradle-web, by name. */
          kradleWeb: selectors,
        })
        .partial()
        // Optional like the named ones, or the declaration that users compile against would be invalid.
        .catchall(selectors.optional())
        .prefault({}),
    })
    .prefault({}),
  /**
   * A `node` lane installs the platform on this machine. A `cluster` lane attaches to a stack that is already
   * deployed.
   */
  kind: z.enum(['node', 'cluster']).default('node'),
  /** The deployed stack that the cluster lane tests. */
  cluster: clusterSchema.prefault({}),
  /** Settings for the check that every bin starts. */
  smoke: z
    .strictObject({
      /** Bins that neither a lane nor `smoke` starts. The run warns of them. */
      skipBins: z.array(binName).default([]),
    })
    .prefault({}),
  /** Fault files for `prove`, or the names of shipped ones. */
  faults: z.array(text).default([]),
  /** Settings for the browser. */
  browser: z
    .strictObject({
      /** A Chrome, Chromium or Edge to use. Without it, an installed one is searched for. */
      executablePath: text.optional(),
    })
    .prefault({}),
  /**
   * A folder of your own specs, which then run in place of the standard suites. Call `platformSuites()` in one to keep
   * those.
   */
  testDir: text.optional(),
  /**
   * Adds the upgrade suite. It names the old version: a folder of its tarballs, or its version on the routed registry.
   */
  upgradeFrom: text.optional(),
  /** A file of failures that are on record, and so do not fail a run. */
  knownDefects: text.optional(),
  /** Time budgets for the stages. */
  budgets: budgetsSchema.prefault({}),
  /** Committed recordings of runs, with which later runs are compared. */
  goldens: goldensSchema.prefault({}),
  /** Settings for `explore`. */
  explore: exploreSchema.prefault({}),
  /**
   * How many tests run at once. The default is the number of cores up to 4, and 1 with a real harness, a cluster,
   * `testDir` or `budgets.stages`. Set it to 1 if the platform uses a fixed port.
   */
  workers: z.number().int().positive().optional(),
  /** Time limits, in milliseconds. */
  timeouts: z
    .strictObject({
      /** The limit for each npm command. */
      installMs: milliseconds.default(INSTALL_MS),
      /** The limit for each command of the platform. The cluster lane has 60,000. */
      commandMs: milliseconds.default(30_000),
      /** The limit for one turn of the agent. The live lane has 300,000, and the cluster lane 600,000. */
      agentTurnMs: milliseconds.default(60_000),
      /** The limit for a server to start and answer. */
      serviceStartMs: milliseconds.default(30_000),
      /** How long a process may take to end, by itself and after each signal. */
      stopMs: milliseconds.default(3000),
      /** The limit for each matcher and each action on a page. The cluster lane has 90,000. */
      uiMs: milliseconds.default(10_000),
      /** The limit for a whole test. The presets have 300,000, and the live and cluster lanes 900,000. */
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
  { stages, driver, orchestrator, layout, observer, surfaces, sessionPage, journal }: Settings,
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
  if (!surfaces.some(({ field }) => field === 'surfaces')) missing('ui', observer ?? sessionPage, 'observer');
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
  const { via, launcher } = config.dispatch;
  if ((via === 'launcher' && !launcher) || (via === 'plugin' && !launcher?.plugin)) {
    const path = ['dispatch', 'launcher', ...(launcher ? ['plugin'] : [])];
    context.addIssue({ code: 'custom', path, message: `is needed when dispatch.via is "${via}"` });
  }
  if (via === 'plugin' && (config.driver ?? config.orchestrator?.commands ?? config.journal.reader)) {
    const message = `"plugin" works only with babysitter's journal and verbs`;
    context.addIssue({ code: 'custom', path: ['dispatch', 'via'], message });
  }
  if (via === 'harness-cli' && !config.dispatch.harness) {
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
export type PlatformSettings = Overrides<Omit<z.input<typeof settings>, 'surfaces' | 'sessionPage'>> & {
  sessionPage?: string | object;
};
