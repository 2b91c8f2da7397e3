// The answers that a request can get, by the names that a case stores.
import type { TaskResult } from '../platforms/driver.ts';
import { TASK_ERROR } from '../platforms/program.ts';

/** JSON values that stores and serialisers are known to get wrong. */
const ODD_VALUES: Record<string, (() => unknown) | undefined> = {
  null: () => null,
  false: () => false,
  zero: () => 0,
  empty: () => '',
  list: () => [[], {}, [null, -1.5e-7]],
  text: () => ' "quoted" \\ $HOME\r\n\0\u2028 żółć 😀 ',
  keys: (): unknown => JSON.parse('{"":1,"a.b":2,"__proto__":{"x":3},"constructor":4,"toJSON":5,"10":6}'),
  envelope: () => ({ status: 'error', value: 1, result: 2, error: { message: 'Only data.' } }),
  large: () => 'x'.repeat(2_000_000),
};

export const ODD_NAMES = Object.keys(ODD_VALUES);
export const ANSWER_NAMES = ['plain', 'error', 'refusal', ...ODD_NAMES];

/** `key` tells one request from all others, so an answer that goes astray shows where it came from. */
export function makeAnswer(type: 'task' | 'approval', key: string, name = 'plain'): TaskResult {
  if (type === 'approval') return { status: 'ok', value: name !== 'refusal' };
  if (name === 'error') return { status: 'error', error: { name: TASK_ERROR, message: `${key} failed` } };
  const odd = ODD_VALUES[name];
  return { status: 'ok', value: odd ? odd() : `answer to ${key}` };
}
