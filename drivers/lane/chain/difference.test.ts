import { expect, test } from 'vitest';
import { describeDifferences, showDifference } from './difference.ts';

test.each([
  [[['x'], ['y']], [['y'], ['y']], 'output[0][0] holds what belongs in output[1][0]'],
  [{ a: { b: 1 } }, { a: { b: 2 } }, 'output.a.b differs'],
  [{ a: 1, b: null }, { a: 1 }, 'output.b is missing'],
  [[1], [1, 2], 'output[1] should not be there'],
  [[1], { 0: 1 }, 'the whole of it differs'],
  [JSON.parse('{"__proto__":1}'), {}, 'output.__proto__ is missing'],
  [{ a: 1 }, undefined, 'the whole of it is missing'],
])('%j against %j: %s', (expected, seen, clause) => {
  expect(describeDifferences(expected, seen)[0]).toBe(clause);
});

test('short values are shown whole, and long ones from where they differ', () => {
  expect(showDifference({ a: 1 }, undefined)).toEqual({ expected: '{"a":1}', seen: 'nothing' });
  const start = 'x'.repeat(100_000);
  expect(showDifference({ text: `${start}end` }, { text: start })).toEqual({
    expected: `.text is …${'x'.repeat(30)}end"`,
    seen: `.text is …${'x'.repeat(30)}"`,
  });
});

test('each difference is named, so that a known one hides no other', () => {
  expect(describeDifferences({ a: 1, b: [2, 3] }, { b: [2, 4], c: 5 })).toEqual([
    'output.a is missing',
    'output.b[1] differs',
    'output.c should not be there',
  ]);
  expect(describeDifferences(Array(50).fill(1), Array(50).fill(2)).slice(9)).toEqual([
    'output[9] differs',
    'it differs in 50 places',
  ]);
});
