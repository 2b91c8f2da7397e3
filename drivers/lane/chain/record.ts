// Reads a run's record, and holds it to what a test expects.
import { isDeepStrictEqual } from 'node:util';
import { CheckFailure } from '../../core/errors.ts';
import { count, excerpt, list } from '../../core/text.ts';
import { stateFault, type RunRecord, type RunState } from '../../platforms/record.ts';
import { describeDifferences, showDifference } from './difference.ts';
import { findRewrite } from './history.ts';
import type { Run, Target } from './target.ts';

/** The latest sound reading of each run, which the next must extend. */
const readings = new WeakMap<Run, RunRecord>();

export async function readRecord(run: Run): Promise<RunRecord> {
  const { id, dir, target } = run;
  const earlier = readings.get(run);
  const record = await (await target.platform()).record({ id, dir });
  // A platform may take a failure back, in order to recover the run.
  if (!record.faults?.length && record.state !== 'failed' && !(earlier && findRewrite(earlier, record)))
    readings.set(run, record);
  return record;
}

/** The run's record, once it breaks no rule and still holds all that it held before. */
export async function readValidRecord(run: Run): Promise<RunRecord> {
  const earlier = readings.get(run);
  const record = await readRecord(run);
  const { faults = [] } = record;
  if (faults[0])
    throw new CheckFailure(`The journal is invalid. ${faults[0]}.`, {
      seen: list(faults, '\n'),
      findings: faults.map((fault) => `The journal is invalid. ${fault}.`),
    });
  const rewrite = earlier && findRewrite(earlier, record);
  if (rewrite)
    throw new CheckFailure(`The journal was rewritten. ${rewrite.message}`, {
      expected: rewrite.expected,
      seen: rewrite.seen,
    });
  return record;
}

export function describeValid({ events }: RunRecord): string {
  return events ? count(events.length, 'valid event') : 'the record is valid';
}

export function requireState({ state, events }: RunRecord, expected: RunState): void {
  const message = stateFault(state, expected);
  if (!message) return;
  const told = events?.slice(-6).map(({ type, data }) => type + (data?.status === 'error' ? ' (error)' : ''));
  throw new CheckFailure(message, {
    expected: `a run that is ${expected}`,
    seen: told ? `the journal ends: ${told.join(', ')}` : `a run that is ${state}`,
  });
}

export function requireOutput({ output }: RunRecord, expected: unknown): void {
  if (isDeepStrictEqual(output, expected)) return;
  const findings = describeDifferences(expected, output).map(
    (clause) => `The run's output is not what its results should give: ${clause}.`,
  );
  throw new CheckFailure(findings[0] ?? '', { ...showDifference(expected, output ?? null), findings });
}

/** Gives the tracer the events of each run of a test. They only illustrate, so a broken record fails nothing here. */
export async function traceEvents({ config, sandbox: { tracer }, runs }: Target): Promise<void> {
  if (!tracer.moment || !config.stages.includes('journal')) return;
  for (const run of runs) {
    const record = await readRecord(run).catch(() => undefined);
    for (const { seq, type, recordedAt, data = {} } of record?.events ?? []) {
      const at = Date.parse(recordedAt);
      const detail = `Event ${seq} of run ${run.id}: ${excerpt(JSON.stringify(data), 300, false)}`;
      if (Number.isFinite(at)) tracer.moment({ kind: 'event', at, label: type, detail });
    }
  }
}
