import { expect, test } from 'vitest';
import { checkStage, type CheckId } from '../../../drivers/core/checks.ts';
import type { Fault } from '../../../drivers/lane/faults/schema.ts';
import { judgeControl } from './controls.ts';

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
