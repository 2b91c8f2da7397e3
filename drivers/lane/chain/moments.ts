import type { Target } from './cli.ts';
import { excerpt } from '../../core/text.ts';
import { journalOf } from './journal-of.ts';

/** Gives the tracer the events of each run of a test. They only illustrate, so a broken journal fails nothing here. */
export async function traceEvents({ config, sandbox: { tracer }, runs }: Target): Promise<void> {
  if (!tracer.moment || !config.stages.includes('journal')) return;
  for (const run of runs) {
    try {
      for (const { seq, type, recordedAt, data } of (await journalOf(run)).events) {
        const at = Date.parse(recordedAt);
        const detail = `Event ${seq} of run ${run.id}: ${excerpt(JSON.stringify(data), 300, false)}`;
        if (Number.isFinite(at)) tracer.moment({ kind: 'event', at, label: type, detail });
      }
    } catch {
      continue;
    }
  }
}
