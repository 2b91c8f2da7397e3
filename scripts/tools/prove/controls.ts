import path from 'node:path';
import pLimit from 'p-limit';
import type { CheckId, Stage } from '../../../drivers/core/checks.ts';
import { judgeControl, type Judgement } from '../../../drivers/lane/faults/judge.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import type { Verdict } from '../../../drivers/lane/evidence.ts';
import type { Timeouts } from '../../../drivers/config/schema.ts';
import { baselineName, runTrial, type TrialSetup, type TrialResult } from './trial.ts';

const PATIENCE = 5;
const SHORTEST_WAIT_MS = 5000;

export interface Control extends Judgement {
  id: string;
  stage: Stage;
  checks: CheckId[];
  durationMs: number;
}

export interface Baseline {
  name: string;
  verdict: Verdict;
  reason?: string;
}

export interface Schedule {
  jobs: number;
  out: string;
  onBaseline(baseline: Baseline): void;
  onControl(control: Control): void;
}

export function unjudged({ id, stage, checks }: Fault, reason: string): Control {
  return { id, stage, status: 'unknown', checks, reason, durationMs: 0 };
}

/** Many faults show as a wait that runs out, so each wait is cut to a multiple of the longest in the baseline. */
export function shortened(timeouts: Timeouts, { checks }: Pick<TrialResult, 'checks'>): Partial<Timeouts> {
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
  bench: TrialSetup,
  faults: readonly Fault[],
  schedule: Schedule,
): Promise<Control[]> {
  const limit = pLimit(schedule.jobs);
  const baselines = new Map<string, TrialResult>();
  await limit.map(
    new Map(faults.map((fault) => [baselineName(fault), fault])),
    async ([name, fault], index) => {
      if (bench.interrupt.signal) return;
      const result = await runTrial(bench, {
        fault,
        broken: false,
        out: path.join(schedule.out, `_baseline-${index + 1}`),
      });
      baselines.set(name, result);
      schedule.onBaseline({ name, verdict: result.verdict, reason: result.failures[0]?.message });
    },
  );

  const judge = async (fault: Fault): Promise<Control> => {
    const baseline = baselines.get(baselineName(fault));
    if (!baseline || bench.interrupt.signal) return unjudged(fault, 'The run was interrupted.');
    if (baseline.verdict !== 'passed')
      return unjudged(fault, `Its baseline, "${baselineName(fault)}", is not green.`);
    const started = performance.now();
    const timeouts = shortened(bench.plan.config.timeouts, baseline);
    const result = await runTrial(bench, {
      fault,
      broken: true,
      out: path.join(schedule.out, fault.id),
      timeouts,
    });
    // An interrupt makes checks fail too.
    const judgement = bench.interrupt.problems.length ? {} : judgeControl(fault, result);
    return {
      ...unjudged(fault, 'The run was interrupted.'),
      ...judgement,
      durationMs: Math.round(performance.now() - started),
    };
  };
  return limit.map(faults, async (fault) => {
    const control = await judge(fault);
    if (!bench.interrupt.signal) schedule.onControl(control);
    return control;
  });
}
