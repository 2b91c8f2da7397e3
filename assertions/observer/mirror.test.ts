import { expect, test } from 'vitest';
import { readJournal } from '../../drivers/journal/read.ts';
import { created, requested, runWith } from '../../drivers/testing/journals.ts';
import { disagreements } from './mirror.ts';

const [first, second] = [
  { seq: 1, type: 'RUN_CREATED' },
  { seq: 2, type: 'EFFECT_REQUESTED' },
];
const faithful = {
  status: 'waiting',
  events: [second, first],
  steps: [{ effectId: 'e', status: 'requested' }],
};

test.each([
  [{}, []],
  [{ events: [first] }, ['event 2 (EFFECT_REQUESTED) is not on the page']],
  [
    { events: [{ seq: 3, type: 'X' }, second, first] },
    ['event 3 is X on the page but absent in the journal'],
  ],
  [
    { events: [{ ...second, type: 'X' }, first] },
    ['event 2 is X on the page but EFFECT_REQUESTED in the journal'],
  ],
  [{ events: [first, second] }, ['the events stand in the order 1, 2, not once each and newest first']],
  [
    { events: [second, second, first] },
    ['the events stand in the order 2, 2, 1, not once each and newest first'],
  ],
  [{ status: 'pending' }, ['the status is pending on the page but waiting in the journal']],
  [{ outcome: 'completed' }, ['the outcome is completed on the page but absent in the journal']],
  [{ steps: [] }, ['step e (requested) is not on the page']],
])('a page with %j', async (change, found) => {
  expect(
    disagreements({ ...faithful, ...change }, await readJournal(runWith(created, requested('e')))),
  ).toEqual(found);
});
