import { silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import type { LogEntry, TestMoment } from '../../drivers/lane/log.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { ProblemError } from '../../drivers/core/errors.ts';
import { within } from '../../drivers/core/poll.ts';
import { closeTempRoot } from '../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../drivers/teardown/guarded-root.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { printCheck } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';

/** Runs checks in this process, without Playwright, as one test in a temp root of its own. */
export async function runDirectly(
  title: string,
  { terminal, interrupt }: { terminal?: Terminal; interrupt: Interrupt },
  body: (tempRoot: TempRoot, tracer: Tracer) => Promise<void>,
): Promise<Findings> {
  const test = { key: title, title, housekeeping: false };
  const entries: LogEntry[] = [];
  const moments: TestMoment[] = [];
  const started = performance.now();
  const tracer: Tracer = {
    ...silentTracer,
    record(result) {
      // After an interrupt, a check fails because its processes were ended.
      if (interrupt.signal) return;
      entries.push({ type: 'check', test, at: Date.now(), result });
      if (terminal) printCheck(terminal, result);
    },
    moment: (moment) => void moments.push({ ...moment, key: test.key }),
  };
  let failure: ProblemError | undefined;
  try {
    await using tempRoot = await openTempRoot();
    const working = body(tempRoot, tracer);
    await Promise.race([working, interrupt.happened]);
    if (interrupt.signal) {
      // Wait for the work to fail without its processes, or it could write into a temp root that is being removed.
      await closeTempRoot(tempRoot);
      await within({ reason: 'the work to stop', timeoutMs: WIND_DOWN_MS }, working).catch(() => undefined);
    }
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    failure = error;
  }
  const durationMs = Math.round(performance.now() - started);
  const status = failure ? 'failed' : interrupt.signal ? 'skipped' : 'passed';
  entries.push({ type: 'end', test, at: Date.now(), status, durationMs, problem: failure?.problem });
  return { entries, moments, problems: interrupt.problems };
}
