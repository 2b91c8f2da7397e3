import { expect, test } from 'vitest';
import { describeStale, judgeDefects, proposeDefects, type Coverage, type Sighting } from './judge.ts';
import type { KnownDefect } from './schema.ts';

const failure = { test: 'a', check: 'ui.listed', message: 'The run 01KDGZ3V8QW5N2M7 is not listed.' };
const entry: KnownDefect = {
  test: 'a',
  check: 'ui.listed',
  failure: 'The run <id> is not listed.',
  reason: 'See the tracker.',
  owner: 'ui team',
  expires: '2026-03-01',
};
const record = (...defects: KnownDefect[]) => ({
  file: 'known.json',
  defects,
  lane: 'product-mock',
  os: 'linux',
  today: '2026-03-01',
});
const judge = (changes: Partial<KnownDefect>, failures: Sighting[], coverage: Coverage = 'whole') =>
  Object.entries(judgeDefects(record({ ...entry, ...changes }), failures, () => coverage))
    .flatMap(([name, items]) => (items.length > 0 ? name : []))
    .join(' ');
const old = { expires: '2026-02-28' };

test.each<[string, string, Partial<KnownDefect>, Sighting[], Coverage?]>([
  ['the failure, on the last day', 'known', {}, [failure]],
  ['the failure, a day later', 'unknown expired', old, [failure]],
  ['another failure beside it', 'known unknown', {}, [failure, { ...failure, message: 'No list.' }]],
  ['the failure in another test', 'unknown fixed', {}, [{ ...failure, test: 'b' }]],
  ['the failure in another check', 'unknown fixed', {}, [{ ...failure, check: 'ui.open' }]],
  ['the failure in another lane', 'unknown', { lanes: ['cluster'], ...old }, [failure]],
  ['the failure on another OS', 'unknown', { os: ['win32'] }, [failure]],
  ['the failure with another agent', 'unknown', { harnesses: ['codex'] }, [failure]],
  ['no failure', 'fixed', {}, []],
  ['no failure, where it comes and goes', '', { intermittent: true }, []],
  ['no failure, where it comes and goes, a day later', 'expired', { intermittent: true, ...old }, []],
  ['a test that stopped early', 'unjudged', {}, [], 'date'],
  ['a test that stopped early, a day later', 'expired', old, [], 'date'],
  ['a test that did not run, a day later', 'unjudged', old, [], 'none'],
])('%s: %s', (_, expected, changes, failures, coverage) => {
  expect(judge(changes, failures, coverage)).toBe(expected);
});

test('a finding that is on record does not cover the next one of the same check', () => {
  const both = { ...failure, findings: [failure.message, 'The list is empty.'] };
  expect(judgeDefects(record(entry), [both], () => 'whole')).toMatchObject({
    known: [],
    unknown: [{ message: 'The list is empty.' }],
    fixed: [],
  });
});

test.each<Partial<Sighting>>([
  { kind: 'blocked' },
  { class: 'auth-expired' },
  { check: 'teardown.secrets' },
  { check: 'install.npm' },
  { message: 'Test timeout of 120000ms exceeded.' },
])('%o cannot be put on record', (changes) => {
  const sighting = { ...failure, ...changes };
  expect(proposeDefects(record(), [sighting])).toEqual([]);
  expect(judge({ check: sighting.check, failure: sighting.message }, [sighting], 'none')).toBe(
    'unknown unjudged',
  );
});

test('a proposal is made once, for this lane and 90 days, and renews nothing', () => {
  expect(proposeDefects(record(), [failure, failure])).toMatchObject([
    { failure: entry.failure, owner: 'unassigned', expires: '2026-05-30', lanes: ['product-mock'] },
  ]);
  expect(proposeDefects(record({ ...entry, ...old }), [failure])).toEqual([]);
});

test('stale entries are named, with what to do', () => {
  expect(describeStale(record(), { expired: [entry], fixed: [entry, entry] })).toMatchObject([
    {
      message: '1 known defect has expired: remove it from known.json.',
      seen: '"a", ui.listed: The run <id> is not listed. (owner: ui team, until 2026-03-01)',
    },
    { message: '2 known defects no longer fail: remove them from known.json.' },
  ]);
});
