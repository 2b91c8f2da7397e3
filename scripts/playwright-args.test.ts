import { expect, test } from 'vitest';
import { argumentsToRepeat, passedArguments, selectsTests } from './playwright-args.ts';

test.each([
  [[], false],
  [['--workers', '2', '--reporter=line', '--headed'], false],
  [['--grep', 'chaos'], true],
  [['--shard=1/2'], true],
  [['--headed', 'some.spec.ts'], true],
])('%j selects tests: %s', (args, selects) => {
  expect(selectsTests(args)).toBe(selects);
});

test.each([
  ['--project=a -c x.ts --workers 2', '--workers 2'],
  ['--project a b --grep c d.spec.ts', '--grep c d.spec.ts'],
  ['--config x.ts d.spec.ts', 'd.spec.ts'],
])('of "playwright test %s", the reporter records "%s"', (typed, kept) => {
  expect(passedArguments(['node', 'cli.js', 'test', ...typed.split(' ')]).join(' ')).toBe(kept);
});

test('a test is repeated by a pattern that matches its title alone, and a step of the lane by the whole run', () => {
  const ref = { key: '', title: 'group › mid-turn (1.5 s)', housekeeping: false };
  expect(argumentsToRepeat(ref, ['-x'])).toEqual(['--grep', String.raw`group mid-turn \(1\.5 s\)`]);
  expect(argumentsToRepeat({ ...ref, housekeeping: true }, ['-x'])).toEqual(['-x']);
});
