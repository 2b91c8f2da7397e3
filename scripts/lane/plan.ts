import path from 'node:path';
import { requireStandIn, startStandIn } from '../../drivers/lane/stand-in.ts';
import { requireUsable } from '../../drivers/install/preflight.ts';
import { toInstallRequest } from '../../drivers/install/request.ts';
import { readRevision } from '../../drivers/install/source/revision.ts';
import { loadSigning } from '../../drivers/platforms/babysitter/journal/signing.ts';
import { readDefectRecord } from '../../drivers/lane/known-defects/file.ts';
import { requireSavedCases } from '../../drivers/lane/saved-cases.ts';
import type { DefectRecord } from '../../drivers/lane/known-defects/judge.ts';
import type { TestRef } from '../../drivers/lane/log.ts';
import { concealSecrets } from '../../drivers/lane/secrets.ts';
import { requireRehearsal } from '../../drivers/agents/harnesses/harness-schema.ts';
import { readTranscript, transcriptFile } from '../../drivers/agents/mock/transcript.ts';
import { os } from '../../drivers/core/os/index.ts';
import { DEFAULT_LANE, LIVE_LANE, merge } from '../../drivers/config/resolve.ts';
import { MATRIX_MODES } from '../../drivers/config/modes.ts';
import { requireStockSuites } from '../../drivers/config/needs.ts';
import { resolveSource } from '../../drivers/config/upgrade.ts';
import { planPrevious } from '../../drivers/lane/previous-install.ts';
import { requireStage } from '../../drivers/config/stages.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { requireSecrets } from '../../drivers/core/secret.ts';
import { UsageError } from '../../drivers/core/errors.ts';
import { isDirectory } from '../../drivers/core/files.ts';
import { argumentsToRepeat } from '../playwright-args.ts';
import { requireKnownPageObjects } from '../../fixtures/page-objects.ts';
import {
  chooseLane,
  selfCommand,
  typedFlags,
  type ChosenLane,
  type ConfigFlags,
  type DefectFlags,
} from './config-flags.ts';

export interface RunFlags extends ConfigFlags, DefectFlags {
  mode?: string;
  tarballs?: string;
  cache?: string;
  commit?: string;
  corruptions?: boolean;
  ledger?: boolean;
  scale?: boolean;
  /** A null takes the config's away. */
  upgradeFrom?: string | null;
  dispatchMode?: string;
  laneId?: string;
  rerun?: boolean;
  keep?: boolean;
  harness?: string;
  rehearse?: boolean;
  refuse?: '401' | '429';
  transcript?: string;
  out?: string;
  json?: boolean;
}

export interface Plan extends ChosenLane {
  lane: string;
  playwrightArgs: string[];
  defects?: DefectRecord;
  adopt?: boolean;
  reproduce: (test?: TestRef) => string;
}

/** Playwright flags that the supervisor sets itself, with what to use instead. */
const RESERVED: Record<string, string | undefined> = {
  '--project': 'Choose the lane with --lane.',
  '--config': 'Put --config before the "--" to choose the platform config.',
  '-c': 'Put --config before the "--" to choose the platform config.',
  '--output': 'Choose the output folder with --out.',
};

async function chooseWithSource(flags: RunFlags): Promise<ChosenLane> {
  // A rehearsal packs the source, and turns to its own registry once that is up.
  const mode = flags.mode ?? (flags.rehearse ? 'verdaccio' : undefined);
  const agent = { harness: flags.harness, transcript: await transcriptFile(flags.transcript) };
  const install = { mode, commit: flags.commit, cache: flags.cache && path.resolve(flags.cache) };
  const settings = {
    install,
    agent,
    knownDefects: flags.knownDefects && path.resolve(flags.knownDefects),
    upgradeFrom: flags.upgradeFrom && resolveSource(flags.upgradeFrom),
    ui: { scale: flags.scale },
    journal: { corruptions: flags.corruptions, ledger: flags.ledger },
  };
  const configured = await chooseLane(flags, settings);
  if (flags.tarballs === undefined) return configured;
  const { workspace, install: own } = configured.config;
  if (own.mode === 'routed')
    throw new UsageError('--tarballs has no use in a routed install.', 'Add --mode verdaccio.');
  // Tarballs that stand in for a checkout must be that checkout's, or a stale folder would pass.
  const commit = own.commit ?? (workspace && (await readRevision(workspace, [])).commit);
  const tarballs = path.resolve(flags.tarballs);
  return chooseLane(flags, {
    ...settings,
    workspace: null,
    tarballs,
    install: { ...install, commit: commit ?? undefined },
  });
}

async function inDispatchMode(chosen: ChosenLane, flags: RunFlags): Promise<ChosenLane> {
  const { dispatchMode: name } = flags;
  if (name === undefined) return chosen;
  const { modes } = chosen.config.dispatch;
  // That is for the lane to report, as blocked.
  if (!Object.hasOwn(modes, name) && MATRIX_MODES.has(name) && chosen.config.agent.harness) return chosen;
  if (!Object.hasOwn(modes, name))
    throw new UsageError(
      `${chosen.configFile}: dispatch.modes has no "${name}".`,
      `Add it there${Object.keys(modes).length ? `, or use ${Object.keys(modes).join(', ')}` : ''}.`,
    );
  // The mock agent has no program for a launcher to start, so its plain mode is the config's own dispatch.
  if (modes[name]?.via === 'launcher' && !chosen.config.agent.harness) return chosen;
  return chooseLane(flags, { ...chosen.overrides.settings, dispatch: modes[name] });
}

/** Finds every usage error before anything is created. */
export async function planRun(flags: RunFlags, playwrightArgs: string[]): Promise<Plan> {
  const chosen = await inDispatchMode(await chooseWithSource(flags), flags);
  const { config, configFile } = chosen;
  for (const arg of playwrightArgs) {
    const [flag = ''] = arg.split('=');
    if (Object.hasOwn(RESERVED, flag))
      throw new UsageError(`${flag} cannot be passed on to Playwright.`, RESERVED[flag]);
  }
  if (config.testDir && !(await isDirectory(config.testDir))) {
    throw new UsageError(`${configFile}: testDir: ${config.testDir} is not a folder.`);
  }
  if (!config.testDir) requireStockSuites(config);
  if (flags.harness ?? flags.rehearse ?? flags.transcript)
    requireStage(config, 'dispatch', 'Each of --harness, --rehearse and --transcript');
  if (flags.scale) requireStage(config, 'ui', '--scale');
  if (flags.corruptions ?? flags.ledger)
    requireStage(config, 'journal', flags.ledger ? '--ledger' : '--corruptions');
  const { harness, transcript } = config.agent;
  const attaches = config.kind === 'cluster';
  if (
    attaches
      ? (flags.harness ?? flags.refuse)
      : (flags.harness ?? flags.rehearse) && (!harness || flags.lane === DEFAULT_LANE)
  )
    throw new UsageError(
      `${attaches ? '--harness and --refuse' : '--harness and --rehearse'} are for a live lane, which "${flags.lane}" is not.`,
      `Use --lane ${LIVE_LANE}.`,
    );
  if (attaches && flags.upgradeFrom)
    throw new UsageError(`--upgrade-from is for a lane that installs, which "${flags.lane}" does not.`);
  if (attaches && flags.rehearse) requireStandIn(config.cluster);
  requireKnownPageObjects(config, configFile);
  if (flags.refuse && !flags.rehearse) throw new UsageError('--refuse needs --rehearse.');
  if (flags.rehearse && flags.mode === 'routed')
    throw new UsageError('--rehearse is routed to a registry of its own.', 'Leave out --mode.');
  if (flags.rehearse && harness) requireRehearsal(harness);
  if (transcript) await readTranscript(await transcriptFile(transcript));
  requireSecrets(config.secretEnv);
  concealSecrets(config);
  const defects = await readDefectRecord(flags.lane, config, flags.adopt);
  await loadSigning(config.journal.signing);
  if (!attaches) await requireSavedCases(config);
  if (!attaches || flags.rehearse) await requireUsable(toInstallRequest(config));
  if (!attaches && config.upgradeFrom) await planPrevious(config);

  const command = [
    ...selfCommand(),
    'run',
    ...typedFlags(
      flags,
      'demo',
      'config',
      'lane',
      'mode',
      'tarballs',
      'commit',
      'corruptions',
      'ledger',
      'scale',
      'upgradeFrom',
    ),
    ...typedFlags(flags, 'harness', 'rehearse', 'refuse', 'transcript', 'dispatchMode', 'knownDefects'),
  ];
  const reproduce = (test?: TestRef): string => {
    const args = argumentsToRepeat(test, playwrightArgs);
    return os.commandLine([...command, ...(args.length ? ['--', ...args] : [])]);
  };
  return { ...chosen, lane: flags.lane, playwrightArgs, reproduce, defects, adopt: flags.adopt };
}

/** The same plan with more settings on top, or for another lane. */
export async function replan(plan: Plan, settings: object, lane = plan.lane): Promise<Plan> {
  // The first operand's nulls are kept, so what the flags removed stays removed.
  const merged = merge(plan.overrides.settings, settings) as object;
  const chosen = await chooseLane({ config: plan.configFile, lane }, merged);
  concealSecrets(chosen.config);
  return { ...plan, ...chosen, lane };
}

/** Starts the config's stand-in for a cluster, and returns a plan that attaches to it. */
export async function withStandIn(plan: Plan, tempRoot: TempRoot): Promise<Plan> {
  return replan(plan, { cluster: await startStandIn({ name: plan.lane, config: plan.config, tempRoot }) });
}
