import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { checkResultSchema, momentSchema, silentTracer, type Moment, type Tracer } from '../core/tracer.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { toProblem, type Problem } from '../core/errors.ts';
import { problemSchema } from '../core/problem.ts';
import { parseJson, readJsonLines, readTextIfPresent } from '../core/json.ts';
import { redact } from '../core/redact.ts';

const testSchema = z.object({
  /** Unique to one attempt at one test. */
  key: z.string(),
  title: z.string(),
  /** The lane's own set-up or teardown, which does not count as a test that ran. */
  housekeeping: z.boolean(),
  /** Plain Playwright may run several lanes in one temp root. */
  lane: z.string().optional(),
});
export type TestRef = z.infer<typeof testSchema>;

export const locationSchema = z.object({ file: z.string(), line: z.number() });
export type Location = z.infer<typeof locationSchema>;

/** `at` is when the entry was made, in ms since the epoch. For a check, that is its end. */
const common = { test: testSchema, at: z.number().optional() };

const entrySchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('begin'),
    ...common,
    /** Playwright's id of the test, and its folder for traces. */
    playwright: z.object({ id: z.string(), outputDir: z.string() }).optional(),
  }),
  z.object({ type: z.literal('check'), ...common, result: checkResultSchema }),
  z.object({
    type: z.literal('end'),
    ...common,
    status: z.enum(['passed', 'failed', 'skipped']),
    durationMs: z.number(),
    problem: problemSchema.optional(),
    /** The errors after the first, from soft assertions, hooks and fixtures. */
    laterProblems: z.array(problemSchema).optional(),
    /** Where a test of the user's own failed. */
    location: locationSchema.optional(),
  }),
]);

/** What a verdict is made of. Fixtures write these, since `--reporter` can replace any reporter. */
export type LogEntry = z.infer<typeof entrySchema>;

export function appendEntry(tempRoot: TempRoot, entry: LogEntry): void {
  appendFileSync(tempRoot.log, `${JSON.stringify({ at: Date.now(), ...entry })}\n`);
}

export function readLog(tempRoot: TempRoot): Promise<LogEntry[]> {
  return readJsonLines(tempRoot.log, entrySchema);
}

/** Records a step of the lane's own, outside any Playwright test. Returns what went wrong. */
export async function housekeep(
  append: (entry: LogEntry) => void,
  { title, lane }: Pick<TestRef, 'title' | 'lane'>,
  body: (tracer: Tracer) => Promise<void>,
): Promise<Problem | undefined> {
  const test = { key: title, title, housekeeping: true, lane };
  const started = Date.now();
  const tracer: Tracer = {
    ...silentTracer,
    record: (result) => append({ type: 'check', test, at: Date.now(), result }),
  };
  const problem = await body(tracer).then(() => undefined, toProblem);
  const at = Date.now();
  append({ type: 'end', test, at, status: problem ? 'failed' : 'passed', durationMs: at - started, problem });
  return problem;
}

const testMomentSchema = momentSchema.extend({ key: z.string() });
/** With the key of its test. */
export type TestMoment = z.infer<typeof testMomentSchema>;

/** Apart from the entries, which are read again at every change and must stay small. */
const momentsFile = (tempRoot: TempRoot): string => path.join(tempRoot.root, 'moments.jsonl');

export function appendMoment(tempRoot: TempRoot, { key }: TestRef, moment: Moment): void {
  // Here, since only this process may know a secret that its test came by.
  const detail = moment.kind === 'screenshot' ? moment.detail : moment.detail && redact(moment.detail);
  appendFileSync(
    momentsFile(tempRoot),
    `${JSON.stringify({ ...moment, label: redact(moment.label), detail, key })}\n`,
  );
}

/** Moments only illustrate, so a line that a killed worker tore is passed over. */
export async function readMoments(tempRoot: TempRoot): Promise<TestMoment[]> {
  return ((await readTextIfPresent(momentsFile(tempRoot))) ?? '')
    .split('\n')
    .map((line) => parseJson(line, testMomentSchema))
    .flatMap((parsed) => (parsed.ok ? [parsed.value] : []));
}
