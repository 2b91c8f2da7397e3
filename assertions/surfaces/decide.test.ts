import { expect, test, vi } from 'vitest';
import type { RecordedTask } from '../../drivers/platforms/record.ts';
import { toTruth } from '../../drivers/platforms/truth.ts';
import { recordingTracer } from '../../drivers/testing/sandbox.ts';
import { decide } from './decide.ts';

let tasks: RecordedTask[] = [];

vi.mock('./truth.ts', () => ({
  hasTruth: () => true,
  findRecord: () => Promise.resolve({ state: 'waiting', tasks }),
  readTruth: () => Promise.resolve(toTruth({ state: 'waiting', tasks })),
}));

/** Rejects "Legal?" in a UI that then stores `stored`, and gives each check with its failure. */
async function reject(stored: Partial<RecordedTask>, questions = ['Budget?', 'Legal?']) {
  tasks = questions.map((id) => ({ id, kind: 'approval', prompt: id, status: 'requested' }));
  const { tracer, results } = recordingTracer();
  const nothing = () => Promise.resolve('');
  const ui = { name: 'ui', tracer, timeoutMs: 1, cannot: {}, requireHealthy: nothing, glimpse: nothing };
  const give = () => {
    tasks = tasks.map((task) => (task.id === stored.id ? { ...task, status: 'resolved', ...stored } : task));
    return Promise.resolve();
  };
  const decision = { approved: false, comment: 'No.', question: 'Legal?' };
  await decide(ui as never, { id: 'r1' }, decision, give).catch(() => undefined);
  return results.map(({ id, problem }) => `${id}: ${problem?.message ?? 'held'}`);
}

const right = { id: 'Legal?', value: { approved: false }, comment: 'No.' };

test.each([
  [right, ['ui.reject: held', 'ui.comment: held']],
  [
    { ...right, comment: 'no' },
    ['ui.reject: held', 'ui.comment: ui does not store the comment as it was written.'],
  ],
  [{ ...right, value: { approved: true } }, ['ui.reject: ui stores a rejection as an approval.']],
  [{ ...right, id: 'Budget?' }, ['ui.reject: ui decides another approval than the one that was answered.']],
  [{}, ['ui.reject: The rejection in ui never reached the journal.']],
])('a rejection in the browser that is stored as %j', async (stored, checks) => {
  expect(await reject(stored)).toEqual(checks);
});

test('there must be something to reject', async () => {
  expect(await reject(right, [])).toEqual([expect.stringContaining('there is nothing to reject')]);
});
