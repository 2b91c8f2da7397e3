import { existsSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { momentSchema, type CheckResult, type Moment } from '../../drivers/core/tracer.ts';
import { isKnown } from '../../drivers/lane/known-defects/judge.ts';
import { listEndings, listTestFailures, type Findings } from '../../drivers/lane/evidence.ts';

/** For each test. They keep the page small enough to open and to attach. */
const MOST = { screenshot: 24, frame: 200, event: 200 };

const spanSchema = z.object({
  check: z.string(),
  /** Its start, in ms since the epoch. */
  at: z.number(),
  durationMs: z.number(),
  /** "caught" is a failure that a passing test caught on purpose. */
  status: z.enum(['passed', 'failed', 'known', 'caught', 'not-applicable']),
  text: z.string(),
});

const storySchema = z.object({
  title: z.string(),
  housekeeping: z.boolean(),
  status: z.enum(['passed', 'failed', 'known', 'skipped']),
  at: z.number(),
  durationMs: z.number(),
  playwrightId: z.string().optional(),
  /** From the output folder, with forward slashes. */
  trace: z.string().optional(),
  spans: z.array(spanSchema),
  moments: z.array(momentSchema),
  /** How many moments were left out of the middle. */
  omitted: z.number(),
});

export const timelineSchema = z.object({ schemaVersion: z.literal(1), stories: z.array(storySchema) });

export type Span = z.infer<typeof spanSchema>;
/** One attempt at one test, in time. */
export type Story = z.infer<typeof storySchema>;

/** The first and the last of each kind: a failure is at the end. */
function thinned(moments: readonly Moment[]): Moment[] {
  return Object.entries(MOST)
    .flatMap(([kind, most]) => {
      const own = moments.filter((moment) => moment.kind === kind).sort((a, b) => a.at - b.at);
      return own.length > most ? [...own.slice(0, most / 2), ...own.slice(-most / 2)] : own;
    })
    .sort((a, b) => a.at - b.at);
}

function toSpan(
  { id, durationMs, problem, note, notApplicable }: CheckResult,
  endedAt: number,
  failed: Span['status'],
): Span {
  return {
    check: id,
    at: endedAt - durationMs,
    durationMs,
    status: problem ? failed : notApplicable ? 'not-applicable' : 'passed',
    text: problem?.message ?? notApplicable ?? note ?? '',
  };
}

/** It links only what is still there, so it is called after the scan for secrets. */
export function buildStories({ entries, moments = [], defects }: Findings, out: string): Story[] {
  return listEndings(entries).map(({ test, status, durationMs, at: endedAt }) => {
    const own = entries.filter((entry) => entry.test.key === test.key);
    const begin = own.find((entry) => entry.type === 'begin');
    const at = begin?.at ?? (endedAt ?? 0) - durationMs;
    const trace = begin?.playwright && path.join(begin.playwright.outputDir, 'trace.zip');
    const all = moments.filter(({ key }) => key === test.key).map((moment) => momentSchema.parse(moment));
    const kept = thinned(all);
    const failures = listTestFailures(own);
    const rate = ({ id, problem }: CheckResult): Span['status'] => {
      if (status === 'passed') return 'caught';
      return problem && isKnown(defects, { ...problem, test: test.title, check: id }) ? 'known' : 'failed';
    };
    return {
      title: test.title,
      housekeeping: test.housekeeping,
      status:
        status === 'failed' && failures.length > 0 && failures.every((one) => isKnown(defects, one))
          ? 'known'
          : status,
      at,
      // A test that was cut off lasted as long as it was heard from.
      durationMs: durationMs || (own.at(-1)?.at ?? at) - at,
      playwrightId: begin?.playwright?.id,
      trace: trace && existsSync(trace) ? path.relative(out, trace).replaceAll(path.sep, '/') : undefined,
      spans: own.flatMap((entry) =>
        entry.type === 'check' ? toSpan(entry.result, entry.at ?? at, rate(entry.result)) : [],
      ),
      moments: kept,
      omitted: all.length - kept.length,
    };
  });
}
