import { expect, test } from 'vitest';
import { selectsTests } from './playwright-args.ts';

test.each([
  [[], false],
  [['--workers', '2', '--reporter=line', '--headed'], false],
  [['--grep', 'chaos'], true],
  [['--shard=1/2'], true],
  [['--headed', 'some.spec.ts'], true],
])('%j selects tests: %s', (args, selects) => {
  expect(selectsTests(args)).toBe(selects);
});
