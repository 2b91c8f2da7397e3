import picomatch from 'picomatch';
import { expect, test } from 'vitest';
import { contrast, excerpt, list, literalGlob, printable } from './text.ts';

test('text from a platform cannot steer the terminal', () => {
  expect(printable('\x1b[2J\x1b[31mred\x1b]0;title\x07\r\b\u009b ü\n\t👋')).toBe('red ü\n\t👋');
});

test('an excerpt stays short and on one line', () => {
  expect(excerpt('one\ntwo three', 7)).toBe('"one\\ntwo…"');
});

test.each([
  ['  ', ' ', { expected: '"  "', seen: '" "' }],
  ['done\n', 'done', { expected: '"done\\n"', seen: '"done"' }],
  ['0123456789abcdefghij', '0123456789Abc', { expected: '"…89abcdef…"', seen: '"…89Abc"' }],
])('a contrast of %j and %j shows where they differ', (expected, seen, shown) => {
  expect(contrast(expected, seen, 8)).toEqual(shown);
});

test('a long list says how much it leaves out', () => {
  expect(list(['a', 'b', 'c'], ', ', 2)).toBe('a, b, and 1 more');
});

test.each(['a (1).js', '[id].js', '{a,b}.js', 'a*.js', '@scope/x+y.js'])(
  'the literal glob of %s matches only that',
  (file) => {
    const matches = picomatch(literalGlob(`project/${file}`));
    expect([file, 'a.js', 'i.js'].map((name) => matches(`project/${name}`))).toEqual([true, false, false]);
  },
);
