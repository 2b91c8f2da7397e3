import { expect, test } from 'vitest';
import { checkStage, type CheckId } from '../../../drivers/core/checks.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import { judgeControl, whyMasked } from './controls.ts';

const fault: Fault = { id: 'own', stage: 'ui', checks: ['ui.status'], patches: [] };

const failure = (check?: CheckId, more = {}) => ({
  kind: 'failed' as const,
  message: 'It broke.',
  reproduce: '',
  check,
  stage: check && checkStage(check),
  ...more,
});

const ONE = { test: 'one' };

test.each<[string, string, Partial<Fault>, ReturnType<typeof failure>[]]>([
  ['caught', 'the declared check failed', {}, [failure('ui.status')]],
  ['survived', 'nothing failed', {}, []],
  ['unknown', 'another check failed', {}, [failure('ui.open')]],
  ['unknown', 'another check failed as well', {}, [failure('ui.status'), failure('teardown.files')]],
  ['caught', 'its test went on and failed again', {}, [failure('ui.status', ONE), failure('ui.mirror', ONE)]],
  [
    'unknown',
    'another test failed',
    {},
    [failure('ui.status', ONE), failure('ui.mirror', { test: 'other' })],
  ],
  ['unknown', 'its teardown failed too', {}, [failure('ui.status', ONE), failure('teardown.files', ONE)]],
  ['unknown', 'the runner timed out', {}, [failure()]],
  ['unknown', 'the check was blocked', {}, [failure('ui.status', { kind: 'blocked' })]],
  ['unknown', 'a declared check held', { checks: ['ui.status', 'ui.mirror'] }, [failure('ui.status')]],
  [
    'unknown',
    'an earlier stage failed first',
    { checks: ['ui.status', 'create.run'] },
    [failure('create.run'), failure('ui.status')],
  ],
  ['unknown', 'the check gave another reason', { message: 'pending' }, [failure('ui.status')]],
])('a control is %s when %s', (status, _, change, failures) => {
  expect(
    judgeControl({ ...fault, ...change }, { verdict: failures.length ? 'failed' : 'passed', failures })
      .status,
  ).toBe(status);
});

const defect = { test: 'one', failure: 'It broke.', reason: 'r', owner: 'o', expires: '2999-01-01' };
const onRecord = (check: CheckId, stopped = false) => ({
  ...failure(check),
  class: 'red' as const,
  defect,
  stopped,
});

test('a failure on record catches no fault', () => {
  expect(judgeControl(fault, { verdict: 'passed', failures: [], known: [onRecord('ui.status')] })).toEqual({
    status: 'survived',
    reason: expect.stringContaining('only as a known defect: It broke.'),
  });
});

test.each<[boolean, string, CheckId[], ReturnType<typeof onRecord>[]]>([
  [true, 'its check fails as known', [], [onRecord('ui.status')]],
  [true, 'a known defect stops its test first', [], [onRecord('ui.open', true)]],
  [false, 'its check also holds somewhere', ['ui.status'], [onRecord('ui.status')]],
  [false, 'its test goes on, and never has the check', [], [onRecord('ui.mirror')]],
])('a control is masked: %s, when in its baseline %s', (masked, _, held, known) => {
  const checks = held.map((id) => ({ id, durationMs: 1 }));
  expect(whyMasked(fault, { known, checks }) !== undefined).toBe(masked);
});
