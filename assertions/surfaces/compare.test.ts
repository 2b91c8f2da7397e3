import { expect, test } from 'vitest';
import type { Truth } from '../../drivers/platforms/truth.ts';
import { compare, toTurns, tabulate, type RunView } from './compare.ts';

const events = ['RUN_CREATED', 'EFFECT_REQUESTED', 'EFFECT_RESOLVED'].map((type, index) => ({
  seq: index + 1,
  type,
}));
const steps = [{ effectId: 'a', status: 'resolved' }];
const truth: Truth = {
  source: 'the journal',
  status: 'pending',
  approvalPending: false,
  events,
  steps,
  answers: ['hi\nthere', 'hi there'],
  results: [
    { effectId: 'a', value: 'hi' },
    { effectId: 'b', value: false },
  ],
  texts: ['Say hi there', 'hi there'],
};
const view: RunView = {
  label: 'pending',
  statuses: ['pending'],
  outcome: null,
  approvalPending: false,
  events: events.toReversed(),
  steps,
  answers: ['hi there', 'AI: hi  there'],
};
const faults = (change: Partial<RunView>, of = truth) =>
  Object.values(compare({ ...view, ...change }, of)).flat();

test.each<[string, Partial<RunView>]>([
  ['all of it', {}],
  ['only the newest events, as its window is', { events: events.slice(1).reverse(), eventWindow: 2 }],
  ['prompts and empty rows among the answers', { answers: ['Say hi there', '', 'hi there', 'hi there'] }],
  ['each result under its step', { results: truth.results }],
  ['a column that several statuses share', { statuses: ['failed', 'pending'] }],
  [
    'only a status',
    {
      events: undefined,
      steps: undefined,
      answers: undefined,
      approvalPending: undefined,
      outcome: undefined,
    },
  ],
])('a page that shows %s agrees', (_, change) => {
  expect(faults(change)).toEqual([]);
});

test.each<[Partial<RunView>, string]>([
  [{ label: 'Done', statuses: ['completed'] }, 'the status is Done on the page but pending in the journal'],
  [{ outcome: 'failed' }, 'the outcome is failed on the page but absent in the journal'],
  [{ approvalPending: true }, 'an approval is pending on the page but not in the journal'],
  [{ events: events.slice(0, 2).reverse(), eventWindow: 2 }, 'event 3 (EFFECT_RESOLVED) is not on the page'],
  [
    { events: [{ seq: 4, type: 'X' }, ...events.toReversed()] },
    'event 4 is X on the page but absent in the journal',
  ],
  [{ events }, 'the events stand in the order 1, 2, 3, not once each and newest first'],
  [
    { steps: [{ effectId: 'a', status: 'error' }] },
    'step a is error on the page but resolved in the journal',
  ],
  [{ answers: ['hi there'] }, 'the answer "hi there" is not on the page'],
  [{ answers: ['hi there', 'hi there', 'hi there'] }, 'the answer "hi there" is on the page too often'],
  [{ answers: ['hi there', 'hi therehi there'] }, 'the answer "hi there" is on the page too often'],
  [{ answers: ['hi there', 'hi there', 'bye'] }, 'the answer "bye" is on the page but not of this run'],
  [{ steps: [...steps, ...steps] }, 'a step is on the page twice'],
  [{ results: [{ effectId: 'a', value: 'bye' }] }, 'the answer "hi" shows as the answer "bye"'],
  [{ results: [{ effectId: 'b', value: true }] }, 'a rejection shows as an approval'],
])('%j disagrees', (change, fault) => {
  expect(faults(change)).toEqual([fault]);
});

test('a turn that has no answer may show the half of one, and no more', () => {
  const open = { ...truth, answers: [], openTurns: 1 };
  expect(faults({ answers: ['Hel'] }, open)).toEqual([]);
  expect(faults({ answers: ['Hel', 'bye'] }, open)).toHaveLength(1);
});

test('phases that share a status are told apart where both sides know them', () => {
  const resource: Truth = { source: 'the resource', status: 'waiting', phase: 'AwaitingApproval' };
  expect(faults({ label: '"do"', statuses: ['waiting'], phases: ['Running'] }, resource)).toEqual([
    'the status is "do" on the page but AwaitingApproval in the resource',
  ]);
});

test('the table says who disagrees about what', () => {
  const columns = [
    { name: 'observer', view: { ...view, answers: undefined, events: [] } },
    { name: 'console-web', view: { label: 'Done', statuses: ['completed' as const] } },
    { name: 'other' },
  ];
  expect(tabulate(truth, columns).split('\n')).toEqual([
    '          the journal  observer  console-web  other',
    'status    pending      pending   ✗ Done       ✗ unreadable',
    'approval  none         none      -            ✗ unreadable',
    'events    3            ✗ 0       -            ✗ unreadable',
    'steps     1            1         -            ✗ unreadable',
  ]);
});

test.each<[string[], string[]]>([
  [['?Hi *you*', 'Hel', 'lo', '?Go on', 'Any half'], []],
  [['?Hi you', 'Hello', 'Hello', '?Go on'], ['the answer "Hello" shows as "HelloHello"']],
  [['?Hi you', '?Go on', 'Hello'], ['the answer "Hello" is not on the page']],
  [['?Go on', '?Hi you', 'Hello'], ['the prompts on the page are "Go on", "Hi you"']],
])('the conversation %j has the faults %j', (texts, faults) => {
  const shown = toTurns(
    texts.map((text) => ({ role: text.startsWith('?') ? 'user' : 'agent', text: text.replace('?', '') })),
  );
  const turns = [
    { prompt: 'Hi *you*', answer: 'Hello', answered: true },
    { prompt: 'Go on', answer: '', answered: false },
  ];
  const view = { label: 'Working', statuses: ['waiting'], turns: shown } as const;
  expect(compare(view, { source: 'the log', status: 'waiting', turns }).turns).toEqual(faults);
});
