import path from 'node:path';
import type { CheckId, Stage } from '../../../drivers/core/checks.ts';
import { excerpt, list } from '../../../drivers/core/text.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import type { Assessment, Verdict } from '../../../drivers/lane/evidence.ts';
import type { Timeouts } from '../../../drivers/config/schema.ts';
import { baselineName, runTrials, type Trial, type TrialSetup, type TrialResult } from './trial.ts';

const PATIENCE = 5;
const SHORTEST_WAIT_MS = 5000;

export interface Control {
  id: string;
  stage: Stage;
  status: 'caught' | 'survived' | 'unknown';
  /** The failure that caught it, or why none did. */
  reason: string;
  checks: CheckId[];
  durationMs: number;
}

type Judgement = Pick<Control, 'status' | 'reason'>;

export interface Baseline {
  name: string;
  verdict: Verdict;
  reason?: string;
  /** How many of its failures are on record. */
  known?: number;
}

export interface Schedule {
  out: string;
  onBaseline(baseline: Baseline): void;
  onControl(control: Control): void;
  /** A known defect keeps this control from showing anything. */
  onMasked(id: string, reason: string): void;
}

export function unjudged({ id, stage, checks }: Fault, reason: string): Control {
  return { id, stage, status: 'unknown', checks, reason, durationMs: 0 };
}

/** Caught means: the declared checks failed, no other did but as a knock-on, and the first is of the declared stage. */
export function judgeControl(
  fault: Fault,
  { verdict, failures, known = [] }: Pick<Assessment, 'verdict' | 'failures' | 'known'>,
): Judgement {
  const unknown = (reason: string): Judgement => ({ status: 'unknown', reason });
  const [first] = failures;
  if (verdict === 'passed' || !first) {
    const onRecord = known.find(({ check }) => check && fault.checks.includes(check))?.defect.failure;
    const also = onRecord ? ` Its check failed only as a known defect: ${onRecord}` : '';
    return { status: 'survived', reason: `The run passed in spite of the fault.${also}` };
  }
  // A test goes on after a failed check, and what else the fault then breaks before teardown follows from it.
  const causes = failures.filter(
    ({ test, stage }, index) =>
      !test || stage === 'teardown' || failures.findIndex((other) => other.test === test) === index,
  );
  const stray = causes.find(
    ({ kind, check }) => kind !== 'failed' || !check || !fault.checks.includes(check),
  );
  if (stray) return unknown(stray.check ? `${stray.check} failed instead: ${stray.message}` : stray.message);
  const silent = fault.checks.filter((id) => !failures.some(({ check }) => check === id));
  if (silent.length > 0) return unknown(`${first.check ?? ''} failed, but ${list(silent)} did not.`);
  if (first.stage !== fault.stage)
    return unknown(`The first failure is in the stage ${first.stage ?? ''}: ${first.message}`);
  if (fault.message && !new RegExp(fault.message).test(first.message))
    return unknown(
      `${first.check ?? ''} failed for another reason than ${excerpt(fault.message)}: ${first.message}`,
    );
  return { status: 'caught', reason: first.message };
}

/** Why a fault that nothing caught is no survivor: a known defect keeps its check from holding even without it. */
export function whyMasked(
  fault: Fault,
  { known = [], checks }: Pick<TrialResult, 'known' | 'checks'>,
): string | undefined {
  const holds = (id: CheckId): boolean =>
    checks.some((result) => result.id === id && !result.problem && !result.notApplicable);
  if (fault.checks.some(holds)) return undefined;
  const own = known.find(({ check }) => check && fault.checks.includes(check));
  const mask = own ?? known.find(({ stopped }) => stopped);
  return mask && `a known defect keeps ${list(fault.checks)} from holding: ${mask.defect.failure}`;
}

/** Many faults show as a wait that runs out, so each wait is cut to a multiple of the longest in the baseline. */
function shortened(timeouts: Timeouts, { checks }: Pick<TrialResult, 'checks'>): Partial<Timeouts> {
  const cut = (limit: number, ids: RegExp): number => {
    const waits = checks.filter(({ id }) => ids.test(id)).map(({ durationMs }) => PATIENCE * durationMs);
    return Math.min(limit, Math.max(SHORTEST_WAIT_MS, ...waits));
  };
  return {
    uiMs: cut(timeouts.uiMs, /^(ui\.(?!start)|journal\.(?!replay))/),
    agentTurnMs: cut(timeouts.agentTurnMs, /^dispatch\.agent/),
  };
}

/** Runs the baselines, then each fault whose baseline is green. */
export async function runControls(
  setup: TrialSetup,
  faults: readonly Fault[],
  schedule: Schedule,
): Promise<Control[]> {
  const { plan, interrupt } = setup;
  const baselines = new Map<string, TrialResult>();
  const healthy = [...new Map(faults.map((fault) => [baselineName(fault), fault]))].map(
    ([name, fault], index): Trial => ({
      fault,
      broken: false,
      out: path.join(schedule.out, `_baseline-${index + 1}`),
      onResult(result) {
        if (interrupt.signal) return;
        baselines.set(name, result);
        const { verdict, failures, known } = result;
        schedule.onBaseline({ name, verdict, reason: failures[0]?.message, known: known?.length });
      },
    }),
  );
  await runTrials(setup, healthy);

  const controls = new Map(faults.map((fault) => [fault, unjudged(fault, 'The run was interrupted.')]));
  const settle = (fault: Fault, control: Control): void => {
    // An interrupt makes checks fail too.
    if (interrupt.signal) return;
    controls.set(fault, control);
    schedule.onControl(control);
  };
  const broken: Trial[] = [];
  for (const fault of faults) {
    const baseline = baselines.get(baselineName(fault));
    if (baseline?.verdict !== 'passed') {
      settle(fault, unjudged(fault, `Its baseline, "${baselineName(fault)}", is not green.`));
      continue;
    }
    broken.push({
      fault,
      broken: true,
      out: path.join(schedule.out, fault.id),
      timeouts: shortened(plan.config.timeouts, baseline),
      onResult(result) {
        const judgement = judgeControl(fault, result);
        const masked = judgement.status === 'survived' && whyMasked(fault, baseline);
        if (masked && !interrupt.signal) {
          controls.delete(fault);
          schedule.onMasked(fault.id, masked);
        } else settle(fault, { ...unjudged(fault, ''), ...judgement, durationMs: result.durationMs });
      },
    });
  }
  await runTrials(setup, broken);
  return [...controls.values()];
}
