// One run on a copy of the platform: with a fault, or without one as its baseline.
import { randomBytes } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import type { CheckResult } from '../../drivers/checks/tracer.ts';
import { copyInstallation, inject } from '../../drivers/faults/installed-copy.ts';
import type { Fault } from '../../drivers/faults/schema.ts';
import { patchedSource } from '../../drivers/faults/source-copy.ts';
import { checkBins } from '../../drivers/install/bins.ts';
import { assess, type Assessment, type Findings } from '../../drivers/lane/evidence.ts';
import { adoptInstall, sharedInstall } from '../../drivers/lane/shared-install.ts';
import { openTarget } from '../../drivers/lane/target.ts';
import type { Timeouts } from '../../drivers/platform/schema.ts';
import { Sandbox } from '../../drivers/sandbox/sandbox.ts';
import { toProblem } from '../../drivers/support/errors.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import type { Interrupt } from '../interrupt.ts';
import { runDirectly } from '../lane/direct.ts';
import { replan, withStandIn, type Plan } from '../lane/plan.ts';
import { playLane } from '../lane/play.ts';
import type { Original } from './original.ts';

const PLANTED_VARIABLE = 'PLATFORM_E2E_PLANTED_SECRET';

export interface Bench {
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
export function baselineOf(fault: Fault): string {
  if (fault.stage !== 'install')
    return [fault.lane, fault.test ?? 'the whole lane'].filter(Boolean).join(', ');
  return ['install', fault.mode, startsBins(fault) && 'with its bins'].filter(Boolean).join(', ');
}

function installTrial({ plan, original, interrupt }: Bench, { fault, broken }: Trial): Promise<Findings> {
  return runDirectly('install', { interrupt }, async (site, tracer) => {
    const root = (await Sandbox.create(site)).project;
    const platform = await patchedSource(
      plan.platform,
      original.packages,
      broken ? fault : { ...fault, patches: [] },
      root,
    );
    const lane = { name: plan.lane, platform, site };
    const installation = await sharedInstall(lane, tracer);
    if (startsBins(fault)) await checkBins(await openTarget(lane, installation, tracer));
  });
}

async function laneTrial(
  { plan, original, browser, interrupt }: Bench,
  { fault, broken, out, timeouts }: Trial,
): Promise<Findings> {
  const { platform } = plan;
  const lane = fault.lane ?? plan.lane;
  await using site = await openSite();
  const sandbox = await Sandbox.create(site);
  const copy = copyInstallation(original.installation, sandbox.prefix);
  const needed = broken ? await inject(sandbox, copy, platform, fault) : {};
  await adoptInstall({ name: lane, platform, site }, sandbox, copy);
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
  const changed = fault.lane ? await withStandIn(replanned, site) : replanned;
  return await playLane({ ...changed, playwrightArgs }, { site, browser, out, interrupt });
}

export async function runTrial(bench: Bench, trial: Trial): Promise<TrialResult> {
  const findings = await (trial.fault.stage === 'install' ? installTrial : laneTrial)(bench, trial).catch(
    (error: unknown): Findings => ({ records: [], problems: [toProblem(error)] }),
  );
  return {
    ...assess({ ...findings, checks: {}, partial: true, reproduce: () => '' }),
    checks: findings.records.flatMap((record) => (record.type === 'check' ? [record.result] : [])),
  };
}
