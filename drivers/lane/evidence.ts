import { CHECK_IDS, CHECKS, checkStage, STAGES, type CheckId, type Stage } from '../core/checks.ts';
import type { CheckResult } from '../core/tracer.ts';
import type { Budgets, LaneConfig } from '../config/schema.ts';
import type { Secret } from '../core/secret.ts';
import type { Problem } from '../core/errors.ts';
import { count, list } from '../core/text.ts';
import { findCall, type CheckPlan } from './applicable.ts';
import { isToldBy } from './failures.ts';
import { isPrevented, mayHaveStopped, measureCoverage, type Attempt } from './known-defects/coverage.ts';
import { describeStale, judgeDefects, type DefectRecord, type Sighting } from './known-defects/judge.ts';
import type { KnownDefect } from './known-defects/schema.ts';
import type { Evidence } from './evidence-schema.ts';
import { chargeBudget, busyMs, type Budget, type CheckEntry } from './timing.ts';
import type { LogEntry, Location, TestMoment, TestRef } from './log.ts';

export type Verdict = 'passed' | 'failed' | 'blocked';
export type Status = Verdict | 'known' | 'not-applicable' | 'not-run';

interface Failure extends Problem {
  class: NonNullable<Problem['class']>;
  stage?: Stage;
  check?: CheckId;
  test?: string;
  location?: Location;
  overBudget?: boolean;
  stale?: 'expired' | 'fixed';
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
  tests: { title: string; status: 'passed' | 'failed' | 'known' | 'skipped'; durationMs: number }[];
  /** Those that are not on record, in the order in which they happened. */
  failures: Failure[];
  known?: (Failure & { defect: KnownDefect; stopped: boolean })[];
  knownDefects?: Evidence['knownDefects'];
}

export interface Findings {
  entries: readonly LogEntry[];
  /** Problems that belong to no test. */
  problems: readonly (Problem & { stage?: Stage })[];
  /** Why the runner's exit was no success. It counts only when nothing else explains it. */
  runnerProblem?: Problem;
  /** The defects on record. */
  defects?: DefectRecord;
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

function combineStatus(results: readonly CheckResult[], known: ReadonlySet<CheckResult>): Status {
  const kinds = results.flatMap((result) =>
    result.problem && !known.has(result) ? [result.problem.kind] : [],
  );
  if (kinds.length > 0) return kinds.includes('failed') ? 'failed' : 'blocked';
  if (results.some((result) => known.has(result))) return 'known';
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
  known: ReadonlySet<CheckResult>,
  problem?: Problem,
): StageEvidence {
  const entries = all.filter(({ result }) => checkStage(result.id) === name);
  const ofStage = entries.map(({ result }) => result);
  const results = ofStage.filter(({ notApplicable }) => !notApplicable);
  const checks = CHECK_IDS.filter((id) => checkStage(id) === name).flatMap((id): StageEvidence['checks'] => {
    const [own, wanted] = [results.filter((result) => result.id === id), plan[id]];
    if (own.length > 0 || wanted === true)
      return [{ id, status: combineStatus(own, known), runs: own.length }];
    return wanted ? [{ id, status: 'not-applicable', runs: 0, reason: wanted }] : [];
  });
  // A stage that got only halfway has not passed.
  const worst = (['failed', 'blocked', 'not-run', 'known', 'passed'] as const).find((status) =>
    checks.some((one) => one.status === status),
  );
  return {
    name,
    status: problem ? (problem.kind === 'failed' ? 'failed' : 'blocked') : (worst ?? 'not-applicable'),
    // A known failure has often waited out a timeout, which must not use up the stage's budget.
    durationMs: busyMs(entries.filter(({ result }) => !result.notApplicable && !known.has(result))),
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
  { tests, stages, known }: Pick<Assessment, 'tests' | 'stages' | 'known'>,
): Problem | undefined {
  if (observed.runnerProblem) return observed.runnerProblem;
  if (!tests.some(({ status }) => status === 'passed' || status === 'known'))
    return { kind: 'failed', message: 'No test ran, so nothing has passed.' };
  const missing = stages
    .flatMap((stage) => stage.checks)
    .filter((one) => one.status === 'not-run' && !isPrevented(one.id, known))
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
    fix: 'Call those from your tests. A "testDir" replaces the standard suites, so remove it or call platformSuites() from "platform-e2e/suites". "notApplicable" in the config excuses a check.',
  };
}

/** A failure of a test, with the attempt and the check's result that it came from. */
type TestFailure = Optional<Failure, 'class' | 'reproduce'> & {
  from: { test: TestRef; result?: CheckResult };
};

function readAttempts(entries: readonly LogEntry[]): (Attempt & { failures: TestFailure[] })[] {
  return listEndings(entries).map((ending) => {
    const { test, status, problem, laterProblems = [], location } = ending;
    // A test that passed after a failed check had caught that failure on purpose.
    const checks = entries
      .filter((entry) => entry.type === 'check')
      .filter((one) => one.test.key === test.key && !(one.result.problem && status === 'passed'));
    const where = { test: test.title, ...(location && { location }) };
    const failed = checks.flatMap(({ result, result: { id, problem: own } }) =>
      own
        ? [
            {
              stage: checkStage(id),
              check: id,
              expected: CHECKS[id],
              ...own,
              ...where,
              from: { test, result },
            },
          ]
        : [],
    );
    const thrown = status === 'failed' && problem ? [problem, ...laterProblems] : [];
    const others = thrown.filter((one) => !failed.some((cause) => isToldBy(one, cause)));
    const toFailure = (one: Problem): TestFailure => ({ ...one, ...where, from: { test } });
    const failures = [
      ...others.filter((one) => one === problem).map(toFailure),
      ...failed,
      ...others.filter((one) => one !== problem).map(toFailure),
    ];
    return { ending, checks, failures, unexplained: others.length > 0 };
  });
}

/** The failures of the tests among these entries, whether they are on record or not. */
export function listTestFailures(entries: readonly LogEntry[]): Sighting[] {
  return readAttempts(entries).flatMap(({ failures }) => failures);
}

const NO_RECORD: DefectRecord = { file: '', defects: [], lane: '', os: '', today: '' };

/** Turns what was observed into a verdict. It passes only on positive evidence. */
export function assess(observed: Observed): Assessment {
  const { defects: record, problems, reproduce } = observed;
  const attempts = readAttempts(observed.entries);
  const coverage = measureCoverage(attempts, !observed.partial && problems.length === 0);
  const all = attempts.flatMap(({ failures }) => failures);
  const { known, unknown, ...entries } = judgeDefects(record ?? NO_RECORD, all, coverage);
  const publish = ({ from, ...failure }: TestFailure): Optional<Failure, 'class'> => ({
    ...failure,
    reproduce: reproduce(from.test),
  });
  const ofLane = (problem: Problem): Optional<Failure, 'class'> => ({ ...problem, reproduce: reproduce() });
  const found = [
    ...problems.map(ofLane),
    ...unknown.map(publish),
    ...describeStale(record ?? NO_RECORD, entries).map(ofLane),
  ];

  const knownResults = new Set(known.flatMap(({ failure }) => failure.from.result ?? []));
  const checks = attempts.flatMap((attempt) => attempt.checks);
  const stages = STAGES.map((name) =>
    stageEvidence(
      name,
      checks,
      observed.checks,
      knownResults,
      problems.find(({ stage }) => stage === name),
    ),
  );
  const isKnown = ({ failures }: { failures: TestFailure[] }): boolean =>
    failures.length > 0 && failures.every((one) => known.some(({ failure }) => failure === one));
  const tests = attempts
    .filter(({ ending }) => !ending.test.housekeeping)
    .map(({ ending: { test, status, durationMs }, failures }): Assessment['tests'][number] => ({
      title: test.title,
      status: status === 'failed' && isKnown({ failures }) ? 'known' : status,
      durationMs,
    }));
  const onRecord = known.map(({ failure, defect }) => {
    const stopped = attempts.some((attempt) => attempt.failures.includes(failure) && mayHaveStopped(attempt));
    return { ...publish(failure), class: 'red' as const, defect, stopped };
  });
  const lacking = found.length === 0 ? shortfall(observed, { tests, stages, known: onRecord }) : undefined;
  if (lacking) found.push(ofLane(lacking));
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
  const knownDefects = record && { file: record.file, ...entries, ...record.adopted };
  return { verdict, stages, tests, failures, ...(record && { known: onRecord, knownDefects }) };
}
