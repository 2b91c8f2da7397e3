import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalise, type Particulars } from './normalise.ts';

const [RUN, EFFECT, OTHER] = [
  '01J0000000000000000000000A',
  '01J0000000000000000000000B',
  '01J0000000000000000000000C',
];
const on = (project: string, more: Partial<Particulars> = {}): Particulars => ({
  run: RUN,
  effects: [EFFECT],
  otherRuns: [],
  places: [
    ['project', project],
    ['runs', `${project}/.x/runs`],
  ],
  ...more,
});

test('the same run reads the same from Linux and from Windows', () => {
  const expected = {
    entry: '{{project}}/lib/a.js',
    message: 'cannot read {{runs}}/{{run}}/run.json now',
    resultRef: 'tasks/{{effect-1}}/result.json',
    url: '{{project}}/a.js',
  };
  const linux = {
    url: 'file:///tmp/my%20site/project/a.js',
    resultRef: `tasks/${EFFECT}/result.json`,
    message: `cannot read /tmp/my site/project/.x/runs/${RUN}/run.json now`,
    entry: '/tmp/my site/project/lib/a.js',
  };
  const windows = {
    entry: 'c:\\Temp\\my site\\project\\lib\\a.js',
    message: `cannot read C:\\Temp\\my site\\project\\.x\\runs\\${RUN}\\run.json now`,
    resultRef: `tasks\\${EFFECT}\\result.json`,
    url: 'file:///C:/Temp/my%20site/project/a.js',
  };
  expect(JSON.stringify(normalise(linux, on('/tmp/my site/project')))).toBe(JSON.stringify(expected));
  expect(JSON.stringify(normalise(windows, on('C:\\Temp\\my site\\project')))).toBe(JSON.stringify(expected));
});

test.each([
  [{ finishedAt: '2026-01-01T00:00:00.123Z' }, { finishedAt: '{{time}}' }],
  [{ text: 'at 2026-01-01T00:00:00+02:00.' }, { text: 'at {{time}}.' }],
  [
    { durationMs: 12, startedAt: 1767225600000, pid: 7 },
    { durationMs: '{{time}}', startedAt: '{{time}}', pid: '{{pid}}' },
  ],
  [{ proof: 'ab'.repeat(32) }, { proof: '{{hash}}' }],
  [{ url: 'http://127.0.0.1:4242/x' }, { url: 'http://127.0.0.1:{{port}}/x' }],
  [{ error: { stack: 'at a.js:1' } }, { error: { stack: '{{stack}}' } }],
  [
    { [EFFECT]: OTHER, then: [OTHER] },
    { '{{effect-1}}': '{{id-1}}', then: ['{{id-1}}'] },
  ],
])('%j is normalised', (given, expected) => {
  expect(normalise(given, on('/p/project'))).toEqual(expected);
});

test('what is behaviour stays', () => {
  const kept = {
    timeoutMs: 5,
    stepId: 'S000001',
    text: 'a\\b /p/project-2 /x/p/project 2026-01-01',
    n: '1'.repeat(32),
  };
  expect(normalise(kept, on('/p/project'))).toEqual(kept);
});

test('a short id counts only where an id or a path stands', () => {
  const given = { runId: 'r1', effectId: '2', resultRef: 'r1/2/out', text: '2', note: 'r1 of 2' };
  expect(normalise(given, on('/p', { run: 'r1', effects: ['2'] }))).toEqual({
    ...given,
    runId: '{{run}}',
    effectId: '{{effect-1}}',
    resultRef: '{{run}}/{{effect-1}}/out',
  });
});

test('other ids give the same result, and other references another', () => {
  const ids = fc.uniqueArray(fc.uuid(), { minLength: 4, maxLength: 4 });
  const told = (all: string[], order: number[]) =>
    normalise(
      [0, 1, 2, 3, ...order].map((index) => ({ note: `of ${all[index]}` })),
      on('/p'),
    );
  fc.assert(
    fc.property(ids, ids, fc.array(fc.nat(3), { minLength: 1 }), (some, others, [first = 0, ...rest]) => {
      expect(told(some, [first, ...rest])).toEqual(told(others, [first, ...rest]));
      expect(told(some, [first, ...rest])).not.toEqual(told(some, [(first + 1) % 4, ...rest]));
    }),
    { seed: 1, numRuns: 30 },
  );
});
