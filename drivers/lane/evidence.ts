import { CHECK_IDS, CHECKS, checkStage, STAGES, type CheckId, type Stage } from '../core/checks.ts';
import type { CheckResult } from '../core/tracer.ts';
import type { Budgets, LaneConfig } from '../config/schema.ts';
import type { Secret } from '../core/secret.ts';
import type { Problem } from '../core/errors.ts';
import { count, list } from '../core/text.ts';
import { findCall, type CheckPlan } from './applicable.ts';
import { chargeBudget, busyMs, type Budget, type CheckEntry } from './timing.ts';
import type { LogEntry, Location, TestMoment, TestRef } from './log.ts';

export type Verdict = 'passed' | 'failed' | 'blocked';
export type Status = Verdict | 'not-applicable' | 'not-run';

interface Failure extends Problem {
  class: NonNullable<Problem['class']>;
  stage?: Stage;
  check?: CheckId;
  test?: string;
  location?: Location;
  overBudget?: boolean;
  reproduce: string;
}

interface StageEvidence {
  name: Stage;
  status: Status;
  durationMs: number;
  budget?: Budget;
  checks: { id: CheckId; status: Status; runs: number; reason?: string }[];
  warnings: string[];
  /** Facts that the stage's checks reported, such as the packages, or the way of dispatch. */
  [fact: string]: unknown;
}

export interface Assessment {
  verdict: Verdict;
  stages: StageEvidence[];
  tests: { title: string; status: 'passed' | 'failed' | 'skipped'; durationMs: number }[];
  /** In the order in which they happened. */
  failures: Failure[];
}

export interface Findings {
  entries: readonly LogEntry[];
  /** Problems that belong to no test. */
  problems: readonly (Problem & { stage?: Stage })[];
  /** Why the runner's exit was no success. It counts only when nothing else explains it. */
  runnerProblem?: Problem;
  /** For the report. No verdict rests on them. */
  moments?: readonly TestMoment[];
  /** What the lane ran on, once it got that far. */
  basis?: { configFile: string; config: LaneConfig; browser?: string; secrets: readonly Secret[] };
}

export interface Observed extends Findings {
  checks: CheckPlan;
  /** The user selected tests, so checks that those do not reach are not required. */
  partial: boolean;
  reproduce: (test?: TestRef) => string;
  budgets?: Budgets;
}

type Optional<T, Key extends keyof T> = Omit<T, Key> & Partial<Pick<T, Key>>;
type Ending = Extract<LogEntry, { type: 'end' }>;

function combineStatus(results: readonly CheckResult[]): Status {
  const kinds = results.flatMap(({ problem }) => (problem ? [problem.kind] : []));
  if (kinds.length > 0) return kinds.includes('failed') ? 'failed' : 'blocked';
  return results.length > 0 ? 'passed' : 'not-run';
}

/** For each UI, the checks that ran on it and those that it cannot take. */
function summariseSurfaces(results: readonly CheckResult[]): { surfaces?: object[] } {
  const surfaces = [...new Set(results.flatMap((result) => result.surfaces ?? []))].map((name) => {
    const own = results.filter((result) => result.surfaces?.includes(name));
    return {
      name,
      checked: [...new Set(own.flatMap(({ id, notApplicable }) => (notApplicable ? [] : [id])))],
      notApplicable: Object.fromEntries(
        own.flatMap(({ id, notApplicable }) => (notApplicable ? [[id, notApplicable]] : [])),
      ),
    };
  });
  return surfaces.length > 0 ? { surfaces } : {};
}

function stageEvidence(
  name: Stage,
  all: readonly CheckEntry[],
  plan: CheckPlan,
  problem?: Problem,
): StageEvidence {
  const entries = all.filter(({ result }) => checkStage(result.id) === name);
  const ofStage = entries.map(({ result }) => result);
  const results = ofStage.filter(({ notApplicable }) => !notApplicable);
  const checks = CHECK_IDS.filter((id) => checkStage(id) === name).flatMap((id): StageEvidence['checks'] => {
    const [own, wanted] = [results.filter((result) => result.id === id), plan[id]];
    if (own.length > 0 || wanted === true) return [{ id, status: combineStatus(own), runs: own.length }];
    return wanted ? [{ id, status: 'not-applicable', runs: 0, reason: wanted }] : [];
  });
  // A stage that got only halfway has not passed.
  const worst = (['failed', 'blocked', 'not-run', 'passed'] as const).find((status) =>
    checks.some((one) => one.status === status),
  );
  return {
    name,
    status: problem ? (problem.kind === 'failed' ? 'failed' : 'blocked') : (worst ?? 'not-applicable'),
    durationMs: busyMs(entries.filter(({ result }) => !result.notApplicable)),
    ...Object.fromEntries(results.flatMap(({ facts }) => Object.entries(facts ?? {}))),
    ...summariseSurfaces(ofStage),
    checks,
    warnings: [...new Set(results.flatMap(({ warnings }) => warnings ?? []))],
  };
}

export function listEndings(entries: readonly LogEntry[]): Ending[] {
  const endings = new Map<string, Ending>();
  for (const entry of entries) {
    const problem: Problem = { kind: 'failed', message: 'The test began but never reported its end.' };
    if (entry.type === 'begin')
      endings.set(entry.test.key, {
        type: 'end',
        test: entry.test,
        status: 'failed',
        durationMs: 0,
        problem,
      });
    if (entry.type === 'end') endings.set(entry.test.key, entry);
  }
  return [...endings.values()];
}

/** Why a lane with no failure still has not passed. */
function shortfall(
  observed: Observed,
  { tests, stages }: Omit<Assessment, 'verdict' | 'failures'>,
): Problem | undefined {
  if (observed.runnerProblem) return observed.runnerProblem;
  if (!tests.some((test) => test.status === 'passed'))
    return { kind: 'failed', message: 'No test ran, so nothing has passed.' };
  const missing = stages
    .flatMap((stage) => stage.checks)
    .filter((one) => one.status === 'not-run')
    .map((one) => one.id);
  if (observed.partial || missing.length === 0) return undefined;
  return {
    kind: 'failed',
    message: `${count(missing.length, 'required check')} never ran: ${list(missing)}.`,
    expected: list(
      missing.map((id) => `${id}, which ${findCall(id) ?? 'the lane itself'} runs`),
      '\n',
      missing.length,
    ),
    fix: 'Call those from your tests, or platformSuites() where the standard suites apply. "notApplicable" in the config excuses a check.',
  };
}

/** Turns what was observed into a verdict. It passes only on positive evidence. */
export function assess(observed: Observed): Assessment {
  const endings = listEndings(observed.entries);
  const passed = new Set(endings.filter(({ status }) => status === 'passed').map(({ test }) => test.key));
  // A test that passed after a failed check had caught that failure on purpose.
  const checks = observed.entries
    .filter((entry) => entry.type === 'check')
    .filter(({ test, result }) => !result.problem || !passed.has(test.key));

  const found: Optional<Failure, 'class'>[] = observed.problems.map((problem) => ({
    ...problem,
    reproduce: observed.reproduce(),
  }));
  for (const { test, status, problem, location } of endings) {
    const where = { test: test.title, ...(location && { location }), reproduce: observed.reproduce(test) };
    const failed = checks.flatMap(({ test: { key }, result: { id, problem: own } }) =>
      key === test.key && own
        ? [{ stage: checkStage(id), check: id, expected: CHECKS[id], ...own, ...where }]
        : [],
    );
    const explained = failed.some(({ message }) => problem?.message.includes(message.split('\n')[0] ?? ''));
    if (status === 'failed' && problem && !explained) found.push({ ...problem, ...where });
    found.push(...failed);
  }

  const stages = STAGES.map((name) =>
    stageEvidence(
      name,
      checks,
      observed.checks,
      observed.problems.find(({ stage }) => stage === name),
    ),
  );
  const tests = endings
    .filter(({ test }) => !test.housekeeping)
    .map(({ test, status, durationMs }) => ({ title: test.title, status, durationMs }));
  const lacking = found.length === 0 ? shortfall(observed, { tests, stages }) : undefined;
  if (lacking) found.push({ ...lacking, reproduce: observed.reproduce() });
  for (const stage of stages) {
    const { gating = false, stages: limits } = observed.budgets ?? {};
    const limitMs = limits?.[stage.name];
    const over = limitMs === undefined ? [] : chargeBudget(stage, { limitMs, gating });
    found.push(...over.map((problem) => ({ ...problem, reproduce: observed.reproduce() })));
  }
  // Under --retries or --repeat-each. It still fails the lane.
  const flaky = (title?: string): boolean =>
    tests.some((test) => test.title === title && test.status === 'passed');
  const failures = found.map((failure): Failure => ({
    ...failure,
    class: failure.class ?? (flaky(failure.test) ? 'product-flake' : 'red'),
  }));
  const verdict =
    failures.length === 0 ? 'passed' : failures.some(({ kind }) => kind === 'failed') ? 'failed' : 'blocked';
  return { verdict, stages, tests, failures };
}
