import { expect, test } from 'vitest';
import type { RecordedTask, RunRecord } from '../../platforms/record.ts';
import { readRecord, readValidRecord } from './record.ts';
import type { Run } from './target.ts';

const event = (seq: number, data = {}) => ({ seq, type: 'NOTE', recordedAt: '2026-01-01T00:00:00Z', data });
const task = (status: RecordedTask['status'], value?: unknown) => ({ id: 'a', kind: 'agent', status, value });
const first: RunRecord = { state: 'created', events: [event(1), event(2)], tasks: [task('resolved', 1)] };

/** A run whose record reads as each of these in turn. */
function runReadAs(...records: RunRecord[]) {
  const platform = { record: () => records.shift() };
  return { id: 'r', dir: '.', target: { platform: () => platform } } as unknown as Run;
}

test.each<[Partial<RunRecord>, string]>([
  [{ events: [event(1), event(2, { note: 1 })] }, 'An event that was already recorded has changed'],
  [{ events: [event(1)] }, 'An event that was already recorded is gone'],
  [{ tasks: [task('resolved', 2)] }, 'A result that was already recorded has changed'],
  [{ tasks: [task('requested')] }, 'A result that was already recorded is gone'],
])('a record that becomes %j was rewritten, however often it is read', async (change, message) => {
  const run = runReadAs(first, { ...first, ...change }, { ...first, ...change });
  await readRecord(run);
  await readRecord(run);
  await expect(readValidRecord(run)).rejects.toThrow(message);
});

test('a record may grow, and a failure may be taken back', async () => {
  const grown = { ...first, events: [event(1), event(2), event(3)] };
  const run = runReadAs(
    first,
    { ...grown, state: 'failed', events: [event(1), event(2), event(3, { a: 1 })] },
    grown,
  );
  await readValidRecord(run);
  await readValidRecord(run);
  expect(await readValidRecord(run)).toBe(grown);
});
