import { expect, test } from 'vitest';
import { contradiction } from './contradiction.ts';
import { readHarnessReport } from '../../platforms/babysitter/harness-cli.ts';

const prompt = { type: 'prompt', text: 'System note. Say hi' } as const;
const end = (stopReason = 'end_turn') => ({ type: 'end', stopReason, text: 'hi' }) as const;
const ok = (text: string) => ({ ok: true, text }) as const;
const failed = { ok: false, reason: 'crashed' } as const;

test.each([
  [[prompt, end()], ok('hi'), undefined],
  [[prompt], failed, undefined],
  [[prompt, end('refusal'), prompt, end()], ok('hi'), undefined],
  [[prompt, prompt, end(), end()], ok('hi'), 'The agent did one task 2 times for cli.'],
  [[prompt, end('refusal')], failed, undefined],
  [[], ok('hi'), 'The agent never got a prompt from cli.'],
  [[], failed, 'The agent never got a prompt from cli.'],
  [[{ ...prompt, text: 'Say' }, end()], ok('hi'), "The agent got another prompt than the task's from cli."],
  [
    [prompt, { ...prompt, text: 'Go on' }, end()],
    ok('hi'),
    "The agent got another prompt than the task's from cli.",
  ],
  [[prompt, end(), prompt], ok('hi'), 'The agent had finished its turn when cli prompted it again.'],
  [
    [prompt, end(), prompt, end('refusal')],
    failed,
    'The agent had finished its turn when cli prompted it again.',
  ],
  [[prompt], { ...failed, reason: ' ' }, 'The agent died mid-turn, but cli gave no reason.'],
  [[prompt], ok('h'), 'The agent died mid-turn, but cli reported success.'],
  [[prompt, end('refusal')], ok('hi'), 'The agent stopped with refusal, but cli reported success.'],
  [[prompt, end()], ok(''), 'The agent finished its turn, but cli did not pass on what it said.'],
  [[prompt, end()], failed, 'The agent finished its turn, but cli did not pass on what it said.'],
])('receipts %j against %j', (receipts, report, message) => {
  expect(contradiction('cli', 'Say hi', receipts, report)?.message).toBe(message);
});

test('an answer that lost only white space is shown with that space', () => {
  expect(contradiction('cli', 'Say hi', [prompt, { ...end(), text: 'hi\n' }], ok('hi'))).toMatchObject({
    expected: 'success, with "hi\\n"',
    seen: 'success, with "hi"',
  });
});

test('a harness CLI must end in a run_result that agrees with its exit code', () => {
  const read = (stdout: string, code: number) =>
    readHarnessReport('cli', { stdout, code, stderr: '', signal: null, commandLine: 'cli' });
  const line = '{"type":"run_result","text":"hi","exitReason":"completed"}\r\n';
  expect(read(`a banner\n{"type":"log"}\n${line}`, 0)).toEqual(ok('hi'));
  expect(() => read('done\n', 0)).toThrow('cli printed no run_result line');
  expect(() => read(line, 12)).toThrow('contradicts');
});
