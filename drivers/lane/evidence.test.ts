import { expect, test } from 'vitest';
import { CHECK_IDS, type CheckId } from '../core/checks.ts';
import type { Problem } from '../core/errors.ts';
import { assess, type Observed } from './evidence.ts';
import type { LogEntry } from './log.ts';

const broken: Problem = { kind: 'failed', message: 'It broke.' };
const ref = (key: string) => ({ key, title: key, housekeeping: key === 'install' });
const held = (key: string, ids: readonly CheckId[] = CHECK_IDS): LogEntry[] =>
  ids.map((id) => ({ type: 'check', test: ref(key), result: { id, durationMs: 1 } }));
const failed = (key: string, id: CheckId, problem = broken): LogEntry => ({
  type: 'check',
  test: ref(key),
  result: { id, durationMs: 1, problem },
});
const end = (key: string, status: 'passed' | 'failed' | 'skipped', problem?: Problem): LogEntry => ({
  type: 'end',
  test: ref(key),
  status,
  durationMs: 1,
  problem,
});
const judge = (entries: LogEntry[], more: Partial<Observed> = {}) =>
  assess({
    entries,
    problems: [],
    checks: Object.fromEntries(CHECK_IDS.map((id) => [id, true])),
    partial: false,
    reproduce: (one) => `rerun ${one?.title ?? 'all'}`,
    ...more,
  });
const green = [...held('a'), end('a', 'passed')];

test('every check held, so the lane passes', () => {
  const { verdict, stages } = judge(green);
  expect(verdict).toBe('passed');
  expect(stages.map(({ name, status }) => `${name} ${status}`)).toEqual(
    ['install', 'create', 'dispatch', 'journal', 'ui', 'teardown'].map((name) => `${name} passed`),
  );
});

test('a failure names its stage, what was expected, and how to reproduce it, once', () => {
  expect(judge([...green, failed('b', 'ui.mirror'), end('b', 'failed', broken)])).toMatchObject({
    verdict: 'failed',
    failures: [
      {
        stage: 'ui',
        check: 'ui.mirror',
        expected: 'every UI shows what the journal or the resource holds',
        reproduce: 'rerun b',
      },
    ],
  });
});

test('a check that never ran fails a full lane, but not a selection', () => {
  const entries = [
    ...held(
      'a',
      CHECK_IDS.filter((id) => id !== 'ui.approve'),
    ),
    end('a', 'passed'),
  ];
  expect(judge(entries).failures[0]?.message).toBe('1 required check never ran: ui.approve.');
  const selection = judge(entries, { partial: true });
  expect([selection.verdict, selection.stages[4]?.status]).toEqual(['passed', 'not-run']);
});

test.each<[string, LogEntry[], Partial<Observed>]>([
  ['nothing ran', [], { partial: true }],
  ['only the install ran', [...held('install'), end('install', 'passed')], { partial: true }],
  ['every test was skipped', [...held('a'), end('a', 'skipped')], {}],
  ['a test never ended', [...green, { type: 'begin', test: ref('b') }], {}],
  ['a plain assertion failed', [...green, end('b', 'failed', broken)], {}],
  ['the runner failed', green, { runnerProblem: broken }],
  ['the run was interrupted', green, { problems: [broken] }],
])('%s, so the lane fails', (_, entries, more) => {
  expect(judge(entries, more).verdict).toBe('failed');
});

test('a missing prerequisite blocks, unless something failed as well', () => {
  const missing: Problem = { kind: 'blocked', message: 'Not built.' };
  const entries = [failed('install', 'install.pack', missing), end('install', 'failed', missing)];
  expect(judge(entries).verdict).toBe('blocked');
  expect(judge([...entries, failed('b', 'teardown.files'), end('b', 'failed', broken)]).verdict).toBe(
    'failed',
  );
});

test('a failure that a passing test caught on purpose does not count', () => {
  expect(judge([...green, failed('b', 'create.run'), end('b', 'passed')]).verdict).toBe('passed');
});
