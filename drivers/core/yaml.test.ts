import { expect, test } from 'vitest';
import { parseYaml } from './yaml.ts';

const TOO_DEEP = { ok: false, why: 'nested deeper than the limit of 500 levels' };
const brackets = (levels: number, core: string) => '['.repeat(levels) + core + ']'.repeat(levels);
const lines = (levels: number, line: (level: number) => string) =>
  Array.from({ length: levels }, (_, level) => line(level)).join('\n');

test.each<[string, (levels: number) => string]>([
  ['brackets', (levels) => brackets(levels, '1')],
  ['dashes', (levels) => `${'- '.repeat(levels)}1`],
  ['indented keys', (levels) => `${lines(levels, (level) => `${' '.repeat(level)}a:`)} 1`],
  ['an alias', (levels) => `a: &a ${brackets(300, '1')}\nb: ${brackets(levels - 301, '*a')}`],
])('YAML may have 500 levels of %s, and no more', (_, nested) => {
  expect(parseYaml(nested(500)).ok).toBe(true);
  expect(parseYaml(nested(501))).toMatchObject(TOO_DEEP);
});

test('the refusal names the place, however deep the text goes on', () => {
  expect(parseYaml(`a: 1\nb: ${'['.repeat(1_000_000)}`)).toMatchObject({ ...TOO_DEEP, line: 2 });
});

test('an alias inside its own anchor has no end', () => {
  expect(parseYaml('a: &a [*a]')).toMatchObject(TOO_DEEP);
});

test.each(['\n', '\r\n', '\r'])('%j ends a line', (end) => {
  expect(parseYaml(['# Answers.', 'a: |', '  one', '  two', 'b: 2'].join(end))).toMatchObject({
    value: { a: 'one\ntwo\n', b: 2 },
  });
  expect(parseYaml(['a: 1', 'a: 2'].join(end))).toMatchObject({ ok: false, line: 2 });
});
