import { expect, test } from 'vitest';
import { listStops } from '../../platforms/babysitter/plugin.ts';
import type { RunState } from '../../platforms/record.ts';
import { findHookFault } from './stop-hook.ts';

/** One event in each second. */
function judge(journal: string, state: RunState, askedAt?: number[]) {
  const events = journal.split(' ').map((word, index) => ({
    seq: index + 1,
    type: word.startsWith('RUN_') ? word : 'STOP_HOOK_INVOKED',
    recordedAt: new Date((index + 1) * 1000).toISOString(),
    data: { decision: word },
  }));
  const laterRequests = askedAt?.map((second) => ({ script: '', step: 3, at: second * 1000 }));
  return findHookFault({ state, stops: listStops({ state, events }), laterRequests });
}

test.each([[[2]], [undefined]])(
  'a block, the requests %j, the completion and an approval hold',
  (askedAt) => {
    expect(judge('RUN_CREATED block RUN_COMPLETED block approve', 'completed', askedAt)).toBeUndefined();
  },
);

test.each<[string, RunState, number[], RegExp]>([
  ['RUN_CREATED', 'waiting', [], /no word of the stop hook, and the run is left waiting/],
  ['RUN_CREATED approve', 'waiting', [], /let the harness stop while the run was still waiting/],
  ['RUN_CREATED RUN_COMPLETED block approve', 'completed', [3], /not put to the test/],
  ['RUN_CREATED block', 'waiting', [], /did not ask its model again/],
  ['RUN_CREATED block RUN_COMPLETED approve', 'completed', [1], /did not ask its model again/],
  ['RUN_CREATED block approve', 'created', [2], /left the run created/],
  ['RUN_CREATED block RUN_COMPLETED', 'completed', [2], /not asked again/],
  ['RUN_CREATED block RUN_COMPLETED block', 'completed', [2], /still blocked/],
])('%s, %s, with requests at %j, is a fault', (journal, state, askedAt, message) => {
  expect(judge(journal, state, askedAt)).toMatch(message);
});

test('a hook that wrote only to another run is told from one that never ran', () => {
  expect(findHookFault({ state: 'waiting', stops: [], watchesAnother: true })).toMatch(/watches another run/);
});
