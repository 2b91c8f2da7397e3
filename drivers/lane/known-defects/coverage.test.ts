import { expect, test } from 'vitest';
import type { CheckId } from '../../core/checks.ts';
import type { CheckResult } from '../../core/tracer.ts';
import { assess, type Observed } from '../evidence.ts';
import type { LogEntry } from '../log.ts';

const problem = (message: string) => ({ kind: 'failed', message }) as const;
const held = (id: CheckId): CheckResult => ({ id, durationMs: 1 });
const hard = (id: CheckId, message: string): CheckResult => ({ ...held(id), problem: problem(message) });
const soft = (id: CheckId, message: string): CheckResult => ({ ...hard(id, message), soft: true });

function ran(title: string, results: CheckResult[], ...thrown: string[]): LogEntry[] {
  const test = { key: title, title, housekeeping: title === 'end' };
  const [first, ...laterProblems] = [...results.flatMap((one) => one.problem ?? []), ...thrown.map(problem)];
  return [
    ...results.map((result): LogEntry => ({ type: 'check', test, result })),
    { type: 'end', test, status: first ? 'failed' : 'passed', durationMs: 1, problem: first, laterProblems },
  ];
}

const entry = (check: CheckId, failure: string, more = {}) => ({
  ...{ test: 'a', check, failure, reason: 'r', owner: 'o', expires: '2026-03-01' },
  ...more,
});
const [A, B] = [entry('ui.status', 'A.'), entry('ui.status', 'B.')];
const LEFT = entry('teardown.files', 'C.', { test: 'end' });

function judge(defects: (typeof A)[], entries: LogEntry[], more: Partial<Observed> = {}) {
  const record = { file: 'f', defects, lane: 'l', os: 'linux', today: '2026-03-01' };
  const observed = { entries, problems: [], checks: {}, partial: false, reproduce: () => '', ...more };
  return assess({ ...observed, defects: record });
}

const OTHER = ran('b', [held('create.run')]);
const OLD = { ...A, expires: '2026-01-01' };

test.each<[string, string[], Parameters<typeof judge>]>([
  ['it fails as known', [], [[A], ran('a', [hard('ui.status', 'A.')])]],
  [
    'its title has a no-break space',
    [],
    [[{ ...A, test: 'a\u00a0b' }], ran('a b', [hard('ui.status', 'A.')])],
  ],
  ['it fails otherwise as well', ['B.'], [[A], ran('a', [soft('ui.status', 'A.'), hard('ui.status', 'B.')])]],
  ['it throws after the known failure', ['Boom.'], [[A], ran('a', [soft('ui.status', 'A.')], 'Boom.')]],
  [
    'its teardown fails too',
    ['C.'],
    [[A], ran('a', [hard('ui.status', 'A.'), hard('teardown.files', 'C.')])],
  ],
  [
    'the runner fails too',
    ['Exit.'],
    [[A], ran('a', [hard('ui.status', 'A.')]), { runnerProblem: problem('Exit.') }],
  ],
  ['it passes', ['fixed'], [[A], ran('a', [held('ui.status')]), { partial: true }]],
  [
    'it goes on, and one of two is gone',
    ['fixed'],
    [[A, B], ran('a', [held('ui.status'), soft('ui.status', 'B.')])],
  ],
  ['it stops before the second', [], [[A, B], ran('a', [held('ui.status'), hard('ui.status', 'B.')])]],
  ['its check does not apply', [], [[A], ran('a', [{ ...held('ui.status'), notApplicable: 'no status' }])]],
  ['it is left out', [], [[A, OLD], OTHER, { partial: true }]],
  ['it does not exist, and has expired', ['expired'], [[OLD], OTHER]],
  ['the lane is blocked', ['No key.'], [[OLD], [], { problems: [{ kind: 'blocked', message: 'No key.' }] }]],
  ['the lane leaves what is known', [], [[LEFT], [...OTHER, ...ran('end', [hard('teardown.files', 'C.')])]]],
  ['the lane leaves nothing', ['fixed'], [[LEFT], [...OTHER, ...ran('end', [held('teardown.files')])]]],
  [
    'a part of it leaves nothing',
    [],
    [[LEFT], [...OTHER, ...ran('end', [held('teardown.files')])], { partial: true }],
  ],
])('%s, so the failures are %j', (_, expected, given) => {
  const { verdict, failures } = judge(...given);
  expect(failures.map(({ stale, message }) => stale ?? message)).toEqual(expected);
  expect(verdict === 'passed').toBe(expected.length === 0);
});

test('a required check may go unrun only where a known defect can have kept it from running', () => {
  const verdict = (result: CheckResult) =>
    judge([A], ran('a', [result]), { checks: { 'journal.replay': true } }).verdict;
  expect([verdict(hard('ui.status', 'A.')), verdict(soft('ui.status', 'A.'))]).toEqual(['passed', 'failed']);
});
