import { expect, test } from 'vitest';
import { renderTable } from './table.ts';

test("a folder's name stays text in its cell", () => {
  const none = { status: 'no-tests' as const, gated: 0, unknown: 0, by: [] };
  const dir = 'a\x1b[31m|<b>\x07~~c~~\nd';
  const [, , row] = renderTable([
    { dir, member: true, testFiles: 0, pr: none, release: none, timeBreaches: 0 },
  ]);
  expect(row?.split(' | ')[0]).toBe(String.raw`| a\|\<b\>\~\~c\~\~ d`);
});
