// One run on a copy of the platform: with a fault, or without one as its baseline.
import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import type { CheckResult } from '../../../drivers/core/tracer.ts';
import { copyInstallation, inject, patchedSource } from '../../../drivers/lane/faults/inject.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import { checkBins } from '../../../drivers/install/bins.ts';
import { assess, type Assessment, type Findings } from '../../../drivers/lane/evidence.ts';
import { adoptInstall, sharedInstall } from '../../../drivers/lane/shared-install.ts';
import { openTarget } from '../../../drivers/lane/target.ts';
import type { Timeouts } from '../../../drivers/config/schema.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { toProblem } from '../../../drivers/core/errors.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import type { Interrupt } from '../../interrupt.ts';
import { runDirectly } from '../../lane/direct.ts';
import { replan, withStandIn, type Plan } from '../../lane/plan.ts';
import { playLane } from '../../lane/play.ts';
import type { Original } from './original.ts';

const PLANTED_VARIABLE = 'PLATFORM_E2E_PLANTED_SECRET';

export interface TrialSetup {
  plan: Plan;
  original: Original;
  browser: string;
  interrupt: Interrupt;
}

export interface Trial {
  fault: Fault;
  /** False for the baseline, which runs the same way on a healthy copy. */
  broken: boolean;
  out: string;
  timeouts?: Partial<Timeouts>;
}

export interface TrialResult extends Assessment {
  checks: CheckResult[];
}

const startsBins = ({ checks }: Fault): boolean => checks.includes('install.bins');

/** Faults that run the same way share a baseline. */
export function baselineName(fault: Fault): string {
  if (fault.stage !== 'install')
    return [fault.lane, fault.test ?? 'the whole lane'].filter(Boolean).join(', ');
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
    if (startsBins(fault)) await checkBins(await openTarget(lane, installation, tracer));
  });
}

async function laneTrial(
  { plan, original, browser, interrupt }: TrialSetup,
  { fault, broken, out, timeouts }: Trial,
): Promise<Findings> {
  const { config } = plan;
  const lane = fault.lane ?? plan.lane;
  await using tempRoot = await openTempRoot();
  const sandbox = await Sandbox.create(tempRoot);
  const copy = copyInstallation(original.installation, sandbox.prefix);
  const needed = broken ? await inject(sandbox, copy, config, fault) : {};
  await adoptInstall({ name: lane, config, tempRoot }, sandbox, copy);
  await mkdir(out, { recursive: true });
  const playwrightArgs = [
    '--no-deps',
    '--workers=1',
    '--trace=off',
    '--reporter=list',
    ...(fault.test ? [`--grep=${fault.test}`] : []),
  ];
  const value = (process.env[PLANTED_VARIABLE] ??= randomBytes(16).toString('hex'));
  const planted =
    broken && fault.secret ? { env: { [fault.secret]: value }, secretEnv: [PLANTED_VARIABLE] } : {};
  const replanned = await replan(plan, { ...needed, ...planted, timeouts }, lane);
  const changed = fault.lane ? await withStandIn(replanned, tempRoot) : replanned;
  return await playLane({ ...changed, playwrightArgs }, { tempRoot, browser, out, interrupt });
}

export async function runTrial(bench: TrialSetup, trial: Trial): Promise<TrialResult> {
  const findings = await (trial.fault.stage === 'install' ? installTrial : laneTrial)(bench, trial).catch(
    (error: unknown): Findings => ({ records: [], problems: [toProblem(error)] }),
  );
  return {
    ...assess({ ...findings, checks: {}, partial: true, reproduce: () => '' }),
    checks: findings.records.flatMap((record) => (record.type === 'check' ? [record.result] : [])),
  };
}
