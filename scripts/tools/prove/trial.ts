// A trial is one run on a copy of the platform: with a fault, or without one as its baseline.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import path from 'node:path';
import pLimit from 'p-limit';
import type { CheckResult } from '../../../drivers/core/tracer.ts';
import { copyInstallation, inject, patchedSource } from '../../../drivers/lane/faults/inject.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import { checkBins } from '../../../drivers/install/bins.ts';
import { assess, type Assessment, type Findings } from '../../../drivers/lane/evidence.ts';
import { readLog } from '../../../drivers/lane/log.ts';
import { toPreviousLane } from '../../../drivers/lane/previous-install.ts';
import { adoptInstall, sharedInstall } from '../../../drivers/lane/shared-install.ts';
import { Target } from '../../../drivers/lane/chain/target.ts';
import type { Timeouts } from '../../../drivers/config/schema.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { pickEnv } from '../../../drivers/core/sandbox/env.ts';
import { toProblem } from '../../../drivers/core/errors.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { OUT_VARIABLE, OVERRIDES_VARIABLE, TEMP_ROOT_VARIABLE } from '../../../fixtures/lane-env.ts';
import { runDirectly } from '../../lane/direct.ts';
import { replan, withStandIn, type Plan } from '../../lane/plan.ts';
import { tearDownLane } from '../../lane/play.ts';
import type { Original } from './original.ts';
import { removeLaneTag } from './playwright/shared-config.ts';
import { runShared, type SharedLane, type LaneHandle, type SharedRun } from './playwright/shared-run.ts';

const PLANTED_VARIABLE = 'PLATFORM_E2E_PLANTED_SECRET';

export interface TrialSetup extends SharedRun {
  original: Original;
}

export interface Trial {
  fault: Fault;
  /** False for the baseline, which runs the same way on a healthy copy. */
  broken: boolean;
  out: string;
  timeouts?: Partial<Timeouts>;
  onResult(result: TrialResult): void;
}

export interface TrialResult extends Assessment {
  checks: CheckResult[];
  durationMs: number;
}

const startsBins = ({ checks }: Fault): boolean => checks.includes('install.bins');

/** Faults that run the same way share a baseline. */
export function baselineName(fault: Fault): string {
  if (fault.stage !== 'install')
    return [fault.lane, fault.upgrade && 'as an upgrade', fault.test ?? 'the whole lane']
      .filter(Boolean)
      .join(', ');
  return ['install', fault.mode, startsBins(fault) && 'with its bins'].filter(Boolean).join(', ');
}

function installTrial(
  { plan, original, interrupt }: TrialSetup,
  { fault, broken }: Trial,
): Promise<Findings> {
  return runDirectly('install', { interrupt }, async (tempRoot, tracer) => {
    const root = (await Sandbox.create(tempRoot)).project;
    const config = await patchedSource(
      plan.config,
      original.packages,
      broken ? fault : { ...fault, patches: [] },
      root,
    );
    const lane = { name: plan.lane, config, tempRoot };
    const installation = await sharedInstall(lane, tracer);
    if (startsBins(fault)) await checkBins(await Target.open(lane, installation, tracer));
  });
}

/** The copy is made only when its lane begins, so no more than a few exist at a time. */
async function laneTrial(
  { original, interrupt }: TrialSetup,
  { fault, broken, out }: Trial,
  plan: Plan,
  handle: LaneHandle,
): Promise<Findings> {
  if (!handle.begun) return { entries: [], problems: [] };
  await using tempRoot = await openTempRoot();
  const sandbox = await Sandbox.create(tempRoot);
  const copy = copyInstallation(original.installation, sandbox.prefix);
  const needed = broken ? await inject(sandbox, copy, plan.config, fault) : {};
  const lane = { name: plan.lane, config: plan.config, tempRoot };
  await adoptInstall(lane, sandbox, copy);
  if (fault.upgrade) {
    const old = await Sandbox.create(tempRoot);
    await adoptInstall(toPreviousLane(lane), old, copyInstallation(original.installation, old.prefix));
  }
  const value = (process.env[PLANTED_VARIABLE] ??= randomBytes(16).toString('hex'));
  const planted =
    broken && fault.secret ? { env: { [fault.secret]: value }, secretEnv: [PLANTED_VARIABLE] } : {};
  const replanned = await replan(plan, { ...needed, ...planted });
  const ready = fault.lane ? await withStandIn(replanned, tempRoot) : replanned;
  await handle.runTests({
    // These two secrets are made up here, possibly after the runner has started.
    ...pickEnv(process.env, [PLANTED_VARIABLE, ...(fault.lane ? [ready.config.cluster.secretEnv] : [])]),
    [TEMP_ROOT_VARIABLE]: tempRoot.root,
    [OVERRIDES_VARIABLE]: JSON.stringify(ready.overrides),
    [OUT_VARIABLE]: out,
  });
  // Playwright's output folder is shared, so each test's files are copied to its trial's.
  for (const entry of await readLog(tempRoot)) {
    const dir = entry.type === 'begin' && entry.playwright?.outputDir;
    if (dir && existsSync(dir))
      await cp(dir, path.join(out, 'artifacts', path.basename(dir)), { recursive: true });
  }
  await tearDownLane(ready, { tempRoot, out, interrupt });
  const entries = await readLog(tempRoot);
  for (const { test } of entries) test.title = removeLaneTag(test.title);
  return { entries, problems: [] };
}

async function conclude(
  { plan }: TrialSetup,
  trial: Trial,
  running: Promise<Findings>,
  handle?: LaneHandle,
): Promise<void> {
  const started = performance.now();
  const findings = await running.catch((error: unknown): Findings => ({
    entries: [],
    problems: [toProblem(error)],
  }));
  const durationMs = Math.round(performance.now() - started);
  const runnerProblem = await handle?.problem();
  // A fault may hide a known defect, and that does not make it fixed.
  const defects = plan.defects && {
    ...plan.defects,
    lane: trial.fault.lane ?? plan.lane,
    defects: plan.defects.defects.map((one) => ({ ...one, intermittent: true })),
  };
  const observed = { ...findings, defects, checks: {}, partial: true, reproduce: () => '' };
  const ofTests = assess(observed);
  trial.onResult({
    // The shared runner counts a known failure as a failure.
    ...(ofTests.known?.length ? ofTests : assess({ ...observed, runnerProblem })),
    checks: findings.entries.flatMap((entry) => (entry.type === 'check' ? [entry.result] : [])),
    durationMs,
  });
}

/** Runs the trials of stage 1 in this process, and then all the others in one Playwright run. */
export async function runTrials(setup: TrialSetup, trials: readonly Trial[]): Promise<void> {
  const { interrupt, jobs } = setup;
  const installs = trials.filter(({ fault }) => fault.stage === 'install');
  await pLimit(jobs).map(installs, async (trial) => {
    if (!interrupt.signal) await conclude(setup, trial, installTrial(setup, trial));
  });
  const lanes: SharedLane[] = [];
  for (const trial of trials.filter((one) => !installs.includes(one))) {
    const { fault, timeouts, out } = trial;
    const upgradeFrom = fault.upgrade ? setup.original.installation.prefix : undefined;
    const plan = await replan(setup.plan, { timeouts, upgradeFrom }, fault.lane);
    const drive: SharedLane['drive'] = (handle) =>
      conclude(setup, trial, laneTrial(setup, trial, plan, handle), handle);
    lanes.push({ plan, grep: fault.test, out, drive });
  }
  if (lanes.length > 0 && !interrupt.signal) await runShared(setup, lanes);
}
