import { expect, test } from 'vitest';
import { firstCause } from './failures.ts';

/** "test:stage", where either may be missing. */
const failure = (text: string) => {
  const [title, stage] = text.split(':');
  return { kind: 'failed', test: title || undefined, stage: stage || undefined };
};

test.each([
  ['nothing failed', [], undefined],
  ['the earliest stage among the tests', ['a:ui', 'b:dispatch', 'c:dispatch'], 1],
  ["never what followed a test's first failure", ['a:ui', 'a:journal', 'b:ui'], 0],
  ["a test's own assertion, before a leftover elsewhere", ['a:teardown', 'b:'], 1],
  ['a timeout, not the check that it cut short', ['a:', 'a:dispatch'], 0],
  ['an interrupt, not the tests that it cut short', [':', 'a:create'], 0],
  ['a broken check, before a budget', ['a:ui', ':install'], 0],
])('%s', (_, failures, cause) => {
  expect(firstCause(failures.map(failure))).toBe(cause);
});
