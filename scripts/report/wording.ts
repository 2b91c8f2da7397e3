// What every form of the report says, so that they agree.
import { firstCause } from '../../drivers/lane/failures.ts';
import { generalise } from '../../drivers/lane/known-defects/kind.ts';
import type { Evidence, StoredFailure, StoredStage } from '../../drivers/lane/evidence-schema.ts';
import { count, duration, excerpt } from '../../drivers/core/text.ts';

export const REHEARSAL = 'This was a rehearsal on stand-ins. It never counts as a live pass.';

export function formatTitle(
  run: Pick<Evidence, 'command' | 'lane' | 'laneId' | 'platform' | 'harness' | 'rehearsal'>,
): string {
  const what = run.command === 'smoke' ? run.command : (run.laneId ?? run.lane);
  return `${what} on ${run.platform}${run.harness ? ` with ${run.harness}` : ''}${run.rehearsal ? ', rehearsed' : ''}`;
}

/** Why a run in which no test failed has not passed, in a few words. */
function formatReason(evidence: Evidence): string {
  const [cause] = diagnose(evidence).causes;
  if (!cause) return '';
  if (cause.check) return `${cause.check} ${cause.kind === 'failed' ? 'failed' : 'is blocked'}`;
  const [clause = ''] = cause.message.split(/[:.](?:\s|$)/);
  return excerpt(
    clause.replace(/^(?:The|An?|No|There) /, (word) => word.toLowerCase()),
    80,
    false,
  );
}

function formatTally(evidence: Evidence): string {
  const { tests, partial } = evidence;
  if (tests.length === 0) return 'no test ran';
  const having = (wanted: string): number => tests.filter(({ status }) => status === wanted).length;
  const [failed, known] = [having('failed'), having('known')];
  const all = count(tests.length, partial ? 'selected test' : 'test');
  if (failed > 0) return `${failed} of ${all} failed${known ? `, and ${known} more as known` : ''}`;
  const tally = `${having('passed')} of ${all} passed${known ? ` and ${known} failed as known` : ''}`;
  return [formatReason(evidence), tally].filter(Boolean).join('; ');
}

/** The version that the lane upgraded from, or an empty string. */
export function formatOldVersion({ stages }: Pick<Evidence, 'stages'>): string {
  const packages = stages.flatMap(({ upgradeFrom }) => upgradeFrom?.packages ?? []);
  return [...new Set(packages.map(({ version }) => version))].join(' and ');
}

/** The reason for the verdict: "1 of 6 tests failed, in 31.0 s" */
export function formatScope(evidence: Evidence): string {
  const { durationMs, shards, stages } = evidence;
  const scope = formatTally(evidence);
  const old = formatOldVersion(evidence);
  const bypassed = stages.some(({ via }) => via === 'acp')
    ? "; the platform's own dispatch was not exercised"
    : '';
  return `${scope}, in ${duration(durationMs)}${shards ? ` and ${count(shards, 'shard')}` : ''}${old ? `; the old version was ${old}` : ''}${bypassed}`;
}

/** A stage in words. What does not apply to it is empty. */
export function formatStage(stage: StoredStage): Record<'status' | 'time' | 'checks' | 'budget', string> {
  const { checks, status, budget } = stage;
  const hasRun = checks.some(({ runs }) => runs > 0);
  const held = checks.filter((check) => check.status === 'passed').length;
  const applicable = checks.filter((check) => check.status !== 'not-applicable').length;
  const known = checks.filter((check) => check.status === 'known').length;
  const notRun = checks.filter((check) => check.status === 'not-run').length;
  const rest = `${known ? `, ${known} known to fail` : ''}${notRun ? `, ${notRun} not run` : ''}`;
  const tally = hasRun ? `${held} of ${count(applicable, 'check')} held${rest}` : '';
  return {
    // "not-run" also stands for a stage that got only part of the way.
    status: status === 'not-run' && hasRun ? 'partly run' : status.replace('-', ' '),
    time: hasRun ? duration(stage.durationMs) : '',
    checks: status === 'not-applicable' ? (checks.find(({ reason }) => reason)?.reason ?? '') : tally,
    budget: budget ? `${budget.exceeded ? 'over' : 'within'} its ${duration(budget.limitMs)} budget` : '',
  };
}

export const firstLine = (text: string): string => text.split('\n')[0] ?? '';
export const nameFailure = ({ check, stage }: StoredFailure): string => check ?? stage ?? '';

/** "ui.status: TEXT" */
export function withName(failure: StoredFailure, text: string): string {
  return [nameFailure(failure), text].filter(Boolean).join(': ');
}

/** The facts of a failure by their labels, without its command to reproduce. */
export function listFacts(failure: StoredFailure, shorten = (text: string) => text): Record<string, string> {
  const { expected, seen, command, fix, test, location } = failure;
  const at = location && `${location.file}:${location.line}`;
  const named = failure.class === 'red' ? undefined : failure.class;
  const facts = Object.entries({ expected, seen, command, class: named, test, at, fix });
  return Object.fromEntries(facts.flatMap(([label, text]) => (text ? [[label, shorten(text)]] : [])));
}

interface Diagnosis {
  /** To tell in full: the first cause, each other prerequisite that is missing, and what must be acted on anyway: a leak, and stale known defects. */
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
    ...new Set([
      cause,
      ...missing.filter(({ message }) => message !== cause.message),
      leak ?? cause,
      ...failures.filter(({ stale }) => stale),
    ]),
  ];
  const identify = ({ check, message }: StoredFailure): string =>
    `${check ?? ''} ${generalise(firstLine(message))}`;
  const rest = failures.filter((failure) => !causes.includes(failure) && !missing.includes(failure));
  const others = rest.flatMap((failure) => {
    const alike = rest.filter((one) => identify(one) === identify(failure));
    if (alike[0] !== failure) return [];
    if (identify(failure) === identify(cause))
      return { failure, text: `failed ${count(alike.length, 'more time')}` };
    const where = alike.length > 1 ? count(alike.length, 'time') : failure.test && `in "${failure.test}"`;
    return { failure, text: `${firstLine(failure.message)}${where ? ` (${where})` : ''}` };
  });
  return { causes, others };
}
