import { CHECK_IDS, checkStage, STAGES, type CheckId, type Stage } from '../core/checks.ts';
import type { InstallSettings } from '../install/schema.ts';
import type { LaneConfig } from '../config/schema.ts';
import { whyWithout } from '../config/stages.ts';
import { beyondSurfaces, type ShippedLimits } from '../config/surface.ts';
import { secretVariables } from './secrets.ts';

/** True for a check that must hold, or the reason why it does not apply. Any other check counts only if it runs. */
export type CheckPlan = Partial<Record<CheckId, true | string>>;

function required(ids: readonly CheckId[]): CheckPlan {
  return Object.fromEntries(ids.map((id) => [id, true]));
}

export function installChecks({ mode, commit }: InstallSettings): CheckPlan {
  return {
    ...required(['install.npm', 'install.complete', 'install.origin', 'install.files']),
    'install.pack': mode !== 'routed' || 'install.mode is "routed", so the packages are published already',
    'install.stamp':
      mode !== 'routed' || commit !== undefined || 'install.mode is "routed", and install.commit is not set',
    'install.refusal': mode === 'installer' || `install.mode is "${mode}", which runs no installer`,
  };
}

const CLUSTER_ONLY: CheckId[] = [
  'create.session',
  'create.seed',
  'dispatch.phase',
  'ui.detail',
  'ui.isolation',
  'ui.signed-out',
  'teardown.cluster',
];

function excused(stage: Stage, reason: string): CheckPlan {
  return Object.fromEntries(
    CHECK_IDS.filter((id) => checkStage(id) === stage && !CLUSTER_ONLY.includes(id)).map((id) => [
      id,
      reason,
    ]),
  );
}

const CLUSTER_CHECKS: CheckPlan = {
  ...excused('install', 'the stack is deployed already'),
  ...excused('journal', "a cluster's journals cannot be reached; the run's resource is the truth"),
  ...required(CLUSTER_ONLY),
  ...required([
    'create.run',
    'ui.open',
    'ui.listed',
    'ui.status',
    'ui.mirror',
    'ui.stream',
    'ui.pending',
    'ui.approve',
    'ui.accessibility',
    'teardown.secrets',
  ]),
};

/** Checks that also need another stage than their own. */
const ALSO_NEEDS: [CheckId, Stage][] = [
  ['dispatch.output', 'journal'],
  ['journal.replay', 'dispatch'],
  ['ui.stream', 'dispatch'],
  ['ui.pending', 'dispatch'],
  ['ui.approve', 'dispatch'],
];

function leftOut(platform: Pick<LaneConfig, 'stages'>): CheckPlan {
  const needs = [...ALSO_NEEDS, ...CHECK_IDS.map((id) => [id, checkStage(id)] as const)];
  return Object.fromEntries(
    needs.flatMap(([id, stage]) => {
      const why = whyWithout(platform, stage);
      return why && !CLUSTER_ONLY.includes(id) ? [[id, why]] : [];
    }),
  );
}

export function whyNoReplay({ journal: { reader } }: Pick<LaneConfig, 'journal'>): string | undefined {
  return reader && !reader.rewind ? 'journal.reader has no "rewind"' : undefined;
}

export function whyNoDiscovery({ orchestrator }: LaneConfig): string | undefined {
  return orchestrator?.commands && !orchestrator.commands.events
    ? 'orchestrator.commands has no "events"'
    : undefined;
}

/** What the config's own commands and reader cannot do. */
function beyondOwnParts(config: LaneConfig): CheckPlan {
  const reasons: [CheckId, string | undefined][] = [
    ['journal.replay', whyNoReplay(config)],
    ['journal.discovered', config.observer ? undefined : whyNoDiscovery(config)],
  ];
  return Object.fromEntries(reasons.filter(([, why]) => why));
}

export function whyNoGolden({ agent }: LaneConfig): string | undefined {
  if (agent.harness) return 'a real harness never says the same twice';
  return agent.transcript && "agent.transcript takes the place of the tests' own";
}

/** A corpus that no test looks at would pin nothing. */
function goldenCheck(config: LaneConfig): CheckPlan {
  return config.goldens.dir ? { 'journal.golden': whyNoGolden(config) ?? true } : {};
}

export function laneChecks(config: LaneConfig, pageObjects: ShippedLimits): CheckPlan {
  if (config.kind === 'cluster') return CLUSTER_CHECKS;
  return {
    ...installChecks(config.install),
    ...required(
      CHECK_IDS.filter(
        (id) => checkStage(id) !== 'install' && !CLUSTER_ONLY.includes(id) && id !== 'journal.golden',
      ),
    ),
    ...goldenCheck(config),
    'teardown.secrets':
      secretVariables(config).length > 0 || 'the lane uses no credential, and secretEnv is empty',
    ...beyondOwnParts(config),
    ...beyondSurfaces(config.surfaces, pageObjects),
    ...config.notApplicable,
    ...leftOut(config),
  };
}

export function smokeChecks({
  install,
  journal,
  stages = [...STAGES],
}: Pick<LaneConfig, 'install'> & Partial<LaneConfig>): CheckPlan {
  return {
    ...installChecks(install),
    ...required(['install.bins', 'create.run', 'dispatch.iterate', 'dispatch.output']),
    ...required(['journal.valid', 'journal.state', 'teardown.processes', 'teardown.files']),
    ...excused('ui', 'a smoke test opens no browser'),
    'journal.replay': (journal && whyNoReplay({ journal })) ?? true,
    ...leftOut({ stages }),
  };
}
