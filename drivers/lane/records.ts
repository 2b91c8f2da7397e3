import { appendFileSync } from 'node:fs';
import { z } from 'zod';
import { checkResultSchema } from '../checks/tracer.ts';
import type { Site } from '../sandbox/site.ts';
import { problemSchema } from '../support/errors.ts';
import { readJsonLines } from '../support/json.ts';

const testSchema = z.object({
  /** Unique to one attempt at one test. */
  key: z.string(),
  title: z.string(),
  /** The lane's own set-up or teardown, which does not count as a test that ran. */
  housekeeping: z.boolean(),
});
export type TestRef = z.infer<typeof testSchema>;

const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('begin'), test: testSchema }),
  z.object({ type: z.literal('check'), test: testSchema, result: checkResultSchema }),
  z.object({
    type: z.literal('end'),
    test: testSchema,
    status: z.enum(['passed', 'failed', 'skipped']),
    durationMs: z.number(),
    problem: problemSchema.optional(),
  }),
]);

/** What a verdict is made of. Fixtures write these, since `--reporter` can replace any reporter. */
export type LaneRecord = z.infer<typeof recordSchema>;

export function appendRecord(site: Site, record: LaneRecord): void {
  appendFileSync(site.records, `${JSON.stringify(record)}\n`);
}

export function readRecords(site: Site): Promise<LaneRecord[]> {
  return readJsonLines(site.records, recordSchema);
}
