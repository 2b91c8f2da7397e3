import { silentTracer, type Tracer } from '../../drivers/checks/tracer.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import type { LaneRecord, TestMoment } from '../../drivers/lane/records.ts';
import type { Site } from '../../drivers/sandbox/site.ts';
import { ProblemError } from '../../drivers/support/errors.ts';
import { within } from '../../drivers/support/poll.ts';
import { closeSite } from '../../drivers/teardown/clear-site.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { printCheck } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';

/** Runs checks in this process, without Playwright, as one test in a site of its own. */
export async function runDirectly(
  title: string,
  { terminal, interrupt }: { terminal?: Terminal; interrupt: Interrupt },
  body: (site: Site, tracer: Tracer) => Promise<void>,
): Promise<Findings> {
  const test = { key: title, title, housekeeping: false };
  const records: LaneRecord[] = [];
  const moments: TestMoment[] = [];
  const started = performance.now();
  const tracer: Tracer = {
    ...silentTracer,
    record(result) {
      // What fails after an interrupt was cut off by us.
      if (interrupt.signal) return;
      records.push({ type: 'check', test, at: Date.now(), result });
      if (terminal) printCheck(terminal, result);
    },
    moment: (moment) => void moments.push({ ...moment, key: test.key }),
  };
  let failure: ProblemError | undefined;
  try {
    await using site = await openSite();
    const working = body(site, tracer);
    await Promise.race([working, interrupt.happened]);
    if (interrupt.signal) {
      // With its processes gone it soon fails. Until then it could write into a site that is being removed.
      await closeSite(site);
      await within({ reason: 'the work to stop', timeoutMs: WIND_DOWN_MS }, working).catch(() => undefined);
    }
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    failure = error;
  }
  const durationMs = Math.round(performance.now() - started);
  const status = failure ? 'failed' : interrupt.signal ? 'skipped' : 'passed';
  records.push({ type: 'end', test, at: Date.now(), status, durationMs, problem: failure?.problem });
  return { records, moments, problems: interrupt.problems };
}
