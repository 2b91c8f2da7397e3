// What every form of the report says, so that they agree.
import { firstCause } from '../../drivers/lane/cause.ts';
import type { Evidence, StoredFailure, StoredStage } from '../../drivers/lane/evidence-schema.ts';
import { count, duration } from '../../drivers/core/text.ts';

export const REHEARSAL = 'This was a rehearsal on stand-ins. It never counts as a live pass.';

export function titleOf(
  run: Pick<Evidence, 'command' | 'lane' | 'laneId' | 'platform' | 'harness' | 'rehearsal'>,
): string {
  const what = run.command === 'smoke' ? run.command : (run.laneId ?? run.lane);
  return `${what} on ${run.platform}${run.harness ? ` with ${run.harness}` : ''}${run.rehearsal ? ', rehearsed' : ''}`;
}

/** "5 of 6 tests passed, in 31.0 s" */
export function scopeOf({ tests, partial, durationMs, shards }: Evidence): string {
  const passed = tests.filter(({ status }) => status === 'passed').length;
  const scope = tests.length
    ? `${passed} of ${count(tests.length, partial ? 'selected test' : 'test')} passed`
    : 'no test ran';
  return `${scope}, in ${duration(durationMs)}${shards ? ` and ${count(shards, 'shard')}` : ''}`;
}

export function hasRun({ checks }: StoredStage): boolean {
  return checks.some(({ runs }) => runs > 0);
}

/** How many of its checks held, or why it does not apply. */
export function checksOf(stage: StoredStage): string {
  const { checks, status } = stage;
  if (status === 'not-applicable') return checks.find(({ reason }) => reason)?.reason ?? '';
  const held = checks.filter((check) => check.status === 'passed').length;
  const applicable = checks.filter((check) => check.status !== 'not-applicable').length;
  return hasRun(stage) ? `${held} of ${count(applicable, 'check')} held` : '';
}

/** "not-run" also stands for a stage that got only part of the way. */
export function statusOf(stage: StoredStage): string {
  return stage.status === 'not-run' && hasRun(stage) ? 'partly run' : stage.status.replace('-', ' ');
}

export function budgetOf({ budget }: StoredStage): string {
  return budget ? `${budget.exceeded ? 'over' : 'within'} its ${duration(budget.limitMs)} budget` : '';
}

export const nameOf = ({ check, stage }: StoredFailure): string => check ?? stage ?? '';
export const firstLine = (text: string): string => text.split('\n')[0] ?? '';

/** The labelled facts of a failure, less its command to reproduce. */
export function factsOf(failure: StoredFailure): [label: string, text: string][] {
  const { expected, seen, command, fix, test, location } = failure;
  const at = location && `${location.file}:${location.line}`;
  const named = failure.class === 'red' ? undefined : failure.class;
  return Object.entries({ expected, seen, command, class: named, test, at, fix }).flatMap(([label, text]) =>
    text ? [[label, text] as [string, string]] : [],
  );
}

export interface Diagnosis {
  /** To tell in full: the first cause, each other prerequisite that is missing, and a leak, which must be acted on anyway. */
  causes: StoredFailure[];
  /** To tell in a line each. */
  others: { failure: StoredFailure; text: string }[];
}

export function diagnose({ failures }: Pick<Evidence, 'failures'>): Diagnosis {
  const cause = failures[firstCause(failures) ?? 0];
  if (!cause) return { causes: [], others: [] };
  const missing = failures.filter((one) => one !== cause && one.kind !== 'failed' && one.test === undefined);
  const leak = failures.find(({ check }) => check === 'teardown.secrets');
  const causes = [
    ...new Set([cause, ...missing.filter(({ message }) => message !== cause.message), leak ?? cause]),
  ];
  const keyOf = ({ check, message }: StoredFailure): string => check ?? message;
  const rest = failures.filter((failure) => !causes.includes(failure) && !missing.includes(failure));
  const others = rest
    .filter((failure, index) => rest.findIndex((one) => keyOf(one) === keyOf(failure)) === index)
    .map((failure) => {
      const times = rest.filter((one) => keyOf(one) === keyOf(failure)).length;
      const again = keyOf(failure) === keyOf(cause);
      const where = times > 1 ? count(times, 'time') : failure.test && `in "${failure.test}"`;
      return {
        failure,
        text: again
          ? `failed ${count(times, 'more time')}`
          : `${firstLine(failure.message)}${where ? ` (${where})` : ''}`,
      };
    });
  return { causes, others };
}
