// Which checks a lane must run. It follows from the lane's stages and from its driver's capabilities.
import { whyLacking, type Need } from '../config/needs.ts';
import type { LaneConfig } from '../config/schema.ts';
import {
  SESSION_CHECK_IDS,
  SESSION_CHECKS,
  whyNoSessionCheck,
  whyNoSessions,
  type SessionCheck,
} from '../config/sessions.ts';
import { beyondSurfaces, type ShippedLimits } from '../config/surface.ts';
import { CHECK_IDS, checkStage, type CheckId, type Stage } from '../core/checks.ts';
import type { InstallSettings } from '../install/schema.ts';
import { secretVariables } from './secrets.ts';

/** True for a check that must hold, or the reason why it does not apply. Any other check counts only if it runs. */
export type CheckPlan = Partial<Record<CheckId, true | string>>;

type CheckTable = Partial<Record<CheckId, [call: string, ...needs: Need[]]>>;

/** For each check of an installed platform: what a test calls to run it, and what it needs besides its own stage. */
const TEST_CHECKS = {
  'create.run': ['orchestrator.createRun()'],
  'dispatch.iterate': ['orchestrator.iterate(run)', 'steps'],
  'dispatch.agent': ['agent.dispatch(run)', 'steps'],
  'dispatch.post': ['agent.dispatch(run)', 'steps'],
  'dispatch.output': ['expect(run).toHaveOutput()', 'journal', 'steps', 'one-task'],
  'dispatch.file': ['expect(run).toHaveFile()', 'steps', 'one-task'],
  'journal.valid': ['expect(run).toHaveValidJournal()'],
  'journal.state': ['expect(run).toHaveValidJournal({ endsIn })'],
  'journal.replay': ['expect(run).toReplayDeterministically()', 'dispatch', 'steps', 'replay'],
  'journal.discovered': ['expect(run).toBeDiscoveredBy(orchestrator)', 'discovery'],
  'journal.upgrade': ['expect(run).toHaveKeptHistory()', 'runs'],
  'journal.golden': ['expect(run).toMatchGolden()'],
  'ui.start': ['surfaces.open(run)'],
  'ui.listed': ['expect(surfaces).toListRun(run)'],
  'ui.open': ['surfaces.open(run)'],
  'ui.status': ['expect(surfaces).toShowStatus()'],
  'ui.events': ['expect(surfaces).toShowEvents()'],
  'ui.text': ['expect(surfaces).toShowText()'],
  'ui.mirror': ['expect(surfaces).toMirrorRun(run)'],
  'ui.stream': ['expect(surfaces).toHaveStreamed(run)', 'dispatch'],
  'ui.pending': ['expect(surfaces).toHavePendingApproval(run)', 'dispatch', 'approvals'],
  'ui.approve': ['surface.approve(run)', 'dispatch', 'approvals'],
  'ui.accessibility': ['expect(surfaces).toBeAccessible()'],
} satisfies CheckTable;

/**
 * The same for the checks that only the standard suites must run. A lane with a `testDir` need not,
 * so that its tests keep passing when a release adds a check.
 */
const STOCK_CHECKS = {
  'dispatch.asked': ['expect(run).toHaveAsked()', 'runs', 'branches'],
  'dispatch.decision': ['expect(run).toHaveDecision()', 'runs', 'rejections', 'reviews'],
  'dispatch.guard': ['expect(run).toRefuse()', 'runs', 'guards', 'one-task'],
  'dispatch.idle': ['expect(run).toStandStill()', 'runs', 'guards', 'one-task'],
  'dispatch.recovery': ['expect(run).toSurvive()', 'runs', 'crashes', 'one-task'],
  'journal.status': ['expect(run).toBeReportedAs()', 'runs', 'status', 'one-task'],
  'journal.damage': ['expect(run).toRefuseDamage()', 'runs', 'guards', 'corruptions', 'approval'],
  'ui.stop': ['expect(surfaces).toShutDown()', 'runs', 'one-task'],
  'ui.port': ['expect(surfaces).toReportTakenPort()', 'runs', 'one-task'],
  'ui.list-status': ['expect(surfaces).toListAs(run, status)', 'runs', 'one-task', 'echo', 'crash'],
  'ui.new-run': ['expect(surfaces).toListNewRun(run)', 'runs', 'one-task'],
  'ui.recovery': ['expect(surfaces).toCatchUp(run)', 'runs', 'one-task'],
  'ui.damage': ['expect(surfaces).toShowDamage(run)', 'runs', 'corruptions', 'echo'],
  'ui.reject': ['surface.reject(run)', 'runs', 'rejections', 'reviews'],
} satisfies CheckTable;

const NODE_CHECKS = { ...TEST_CHECKS, ...STOCK_CHECKS };

/** The same for the checks that only a deployed platform has. */
const CLUSTER_CALLS = {
  'create.session': 'cluster.dispatch()',
  'create.seed': 'cluster.dispatch()',
  'dispatch.phase': 'cluster.complete(run)',
  'ui.detail': 'expect(kradle).toRenderDetail(run)',
  'ui.isolation': 'expect(kradle).toHideFromOrg()',
  'ui.signed-out': 'expect(kradle).toHideFromVisitor()',
  'teardown.cluster': 'cluster.dispatch()',
} satisfies Partial<Record<CheckId, string>>;

/** Those that a cluster lane must run only with the standard suites. */
const STOCK_CLUSTER_CALLS = {
  'dispatch.gate': 'expect(run).toAwaitApproval()',
  'dispatch.job': 'expect(run).toHaveStarted()',
  'ui.decided': 'expect(kradle).toShowDecision(run)',
  'ui.many': 'expect(kradle.pages).toListEveryRun(runs)',
  'ui.action': 'kradle.pages.cancel(run)',
} satisfies Partial<Record<CheckId, string>>;

const ALL_CLUSTER_CALLS: Partial<Record<CheckId, string>> = { ...CLUSTER_CALLS, ...STOCK_CLUSTER_CALLS };

type TestCheck = keyof typeof NODE_CHECKS;

/** What a test calls to run a check. The lane runs the others by itself. */
export function findCall(id: CheckId): string | undefined {
  if (id in NODE_CHECKS) return NODE_CHECKS[id as TestCheck][0];
  return ALL_CLUSTER_CALLS[id] ?? (id in SESSION_CHECKS ? SESSION_CHECKS[id as SessionCheck][0] : undefined);
}

function required(ids: readonly CheckId[]): CheckPlan {
  return Object.fromEntries(ids.map((id) => [id, true]));
}

function excused(stage: Stage, reason: string): CheckPlan {
  const ids = CHECK_IDS.filter((id) => checkStage(id) === stage && !(id in ALL_CLUSTER_CALLS));
  return Object.fromEntries(ids.map((id) => [id, reason]));
}

function planChecks(config: LaneConfig, ids: readonly TestCheck[], ...alsoNeeds: Need[]): CheckPlan {
  const decide = (id: TestCheck): true | string => {
    const [, ...needs] = NODE_CHECKS[id];
    return whyLacking(config, checkStage(id), ...needs, ...alsoNeeds) ?? true;
  };
  return Object.fromEntries(ids.map((id) => [id, decide(id)]));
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

const CLUSTER_CHECKS: CheckPlan = {
  ...excused('install', 'the stack is deployed already'),
  ...excused('journal', "a cluster's journals cannot be reached; the run's resource is the truth"),
  ...required(Object.keys(CLUSTER_CALLS) as CheckId[]),
  ...required(['create.run', 'ui.open', 'ui.listed', 'ui.status', 'ui.mirror', 'ui.stream']),
  ...required(['ui.pending', 'ui.approve', 'ui.accessibility', 'teardown.secrets']),
};

const STOCK_CLUSTER_CHECKS: CheckPlan = {
  ...CLUSTER_CHECKS,
  ...required(Object.keys(STOCK_CLUSTER_CALLS) as CheckId[]),
  ...required(['dispatch.decision', 'dispatch.guard', 'ui.reject', 'ui.new-run']),
};

/** All that a lane asks of stages 2 to 5 when the harness drives the run. */
const PLUGIN_CHECKS: readonly CheckId[] = [
  'create.run',
  'dispatch.agent',
  'dispatch.output',
  'journal.valid',
  'journal.state',
];

export function whyNoGolden({ agent }: LaneConfig): string | undefined {
  if (agent.harness) return 'a real harness never says the same twice';
  return agent.transcript && "agent.transcript takes the place of the tests' own";
}

/** What the standard suites on sessions add. A check that runs and sessions share applies if either can take it. */
function addSessionChecks(config: LaneConfig, plan: CheckPlan): void {
  if (whyNoSessions(config)) return;
  if (config.surfaces.length === 0)
    for (const id of CHECK_IDS)
      if (checkStage(id) === 'ui' && plan[id] === true) plan[id] = 'the only UI is the page of a session';
  if (config.testDir) return;
  for (const id of SESSION_CHECK_IDS) if (plan[id] !== true) plan[id] = whyNoSessionCheck(config, id) ?? true;
}

export function laneChecks(config: LaneConfig, pageObjects: ShippedLimits): CheckPlan {
  if (config.kind === 'cluster') return config.testDir ? CLUSTER_CHECKS : STOCK_CLUSTER_CHECKS;
  const plan = planChecks(config, Object.keys(config.testDir ? TEST_CHECKS : NODE_CHECKS) as TestCheck[]);
  // There are other ways to these two.
  if (!whyLacking(config, 'dispatch', 'turns')) plan['dispatch.agent'] = true;
  if (config.observer) plan['journal.discovered'] = true;
  // A corpus is optional, but one that no test looks at would pin nothing.
  if (plan['journal.golden'] === true)
    plan['journal.golden'] = config.goldens.dir && (whyNoGolden(config) ?? true);
  if (!config.upgradeFrom) delete plan['journal.upgrade'];
  if (config.dispatch.via === 'plugin')
    for (const id of CHECK_IDS)
      if (plan[id] && !PLUGIN_CHECKS.includes(id))
        plan[id] = 'dispatch.via is "plugin", so the harness drives the run';
  const excuses = { ...beyondSurfaces(config.surfaces, pageObjects), ...config.notApplicable };
  for (const id of CHECK_IDS) if (typeof plan[id] !== 'string' && excuses[id]) plan[id] = excuses[id];
  addSessionChecks(config, plan);
  return {
    ...installChecks(config.install),
    ...plan,
    ...required(['teardown.processes', 'teardown.files']),
    'teardown.secrets':
      secretVariables(config).length > 0 || 'the lane uses no credential, and secretEnv is empty',
  };
}

export function smokeChecks(config: LaneConfig): CheckPlan {
  const ofRun: TestCheck[] = [
    'create.run',
    'dispatch.iterate',
    'journal.valid',
    'journal.state',
    'journal.replay',
  ];
  return {
    ...installChecks(config.install),
    ...required(['install.bins', 'teardown.processes', 'teardown.files']),
    ...planChecks(config, ofRun, 'echo'),
    'dispatch.output': whyLacking(config, 'runs', 'echo') ?? true,
    ...excused('ui', 'a smoke test opens no browser'),
  };
}
