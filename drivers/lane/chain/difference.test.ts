import { expect, test } from 'vitest';
import { describeDifference, showDifference } from './difference.ts';

test.each([
  [[['x'], ['y']], [['y'], ['y']], 'output[0][0] holds what belongs in output[1][0]'],
  [{ a: { b: 1 } }, { a: { b: 2 } }, 'output.a.b differs'],
  [{ a: 1, b: null }, { a: 1 }, 'output.b is missing'],
  [[1], [1, 2], 'output[1] should not be there'],
  [[1], { 0: 1 }, 'the whole of it differs'],
  [JSON.parse('{"__proto__":1}'), {}, 'output.__proto__ is missing'],
  [{ a: 1 }, undefined, 'the whole of it is missing'],
])('%j against %j: %s', (expected, seen, clause) => {
  expect(describeDifference(expected, seen)).toBe(clause);
});

test('short values are shown whole, and long ones from where they differ', () => {
  expect(showDifference({ a: 1 }, undefined)).toEqual({ expected: '{"a":1}', seen: 'nothing' });
  const start = 'x'.repeat(100_000);
  expect(showDifference({ text: `${start}end` }, { text: start })).toEqual({
    expected: `.text is …${'x'.repeat(30)}end"`,
    seen: `.text is …${'x'.repeat(30)}"`,
  });
});
