import { expect, test } from 'vitest';
import { resolveValue } from './expressions.ts';

const contexts = {
  github: { event_name: 'push', event: { labels: [] } },
  env: { SET: 'x' },
  matrix: { os: 'Linux', computed: undefined, targets: [{ name: 'a' }, { name: 'b' }] },
};

test.each([
  ["matrix.OS == 'linux' && always() && !cancelled()", true],
  ["join(matrix.targets.*.name, ' ')", 'a b'],
  ["contains(github.event.labels.*.name, 'x')", false],
  ['fromJSON(\'{"a": [1]}\')', { a: [1] }],
  // A matrix is known in full, and the other contexts are not.
  ['matrix.absent', null],
  ['matrix.computed', undefined],
  ["contains(toJSON(matrix.targets), 'b')", true],
  ['env.ABSENT', undefined],
  ["github.actor != 'bot'", undefined],
  ['!secrets.KEY', undefined],
  ['toJSON(github)', undefined],
  ['join(env.*)', undefined],
  ["format('{0}', needs.a.outputs.b)", undefined],
  ["hashFiles('a')", undefined],
  // An unknown operand matters only where the other does not decide.
  ['vars.ON || true', true],
  ["vars.ON && github.event_name == 'release'", false],
  ["false && hashFiles('a')", false],
  ['env.SET || vars.ON', 'x'],
  ["vars.ON || 'default'", undefined],
  ['vars.ON && true', undefined],
  // GitHub would refuse these.
  ['env.SET ==', undefined],
  ["fromJSON('{')", undefined],
])('%s is %j', (source, expected) => {
  expect(resolveValue(`\${{ ${source} }}`, contexts)).toEqual(expected);
});
