import { expect, test } from 'vitest';
import { readReport, readStream } from './stream.ts';

const lines = (...all: object[]) => all.map((line) => `${JSON.stringify(line)}\n`).join('');
const prompt = (text: string) => ({ method: 'session/prompt', params: { prompt: [{ text }] } });
const chunk = (text: string) => ({
  params: { update: { sessionUpdate: 'agent_message_chunk', content: { text } } },
});
const END = { result: { stopReason: 'end_turn' } };

test('a turn has only what was said after its prompt, and half a last line is no fault', () => {
  const stream = lines(
    ...[{ type: 'turn_started', request_id: 'one' }, chunk('old'), prompt('a'), chunk('1'), chunk('2')],
    { type: 'turn_result', result: { status: 'completed' } },
    ...[{ type: 'turn_started', request_id: 'two' }, prompt('b')],
  );
  expect(readStream(`${stream}{"cut`)).toMatchObject({
    faults: [],
    tasks: [
      { id: 'one', prompt: 'a', status: 'resolved', value: { text: '12' } },
      { id: 'two', status: 'requested' },
    ],
  });
  expect(readStream(`{"cut\n${stream}`).faults).toEqual(['Line 1 of the stream cannot be read']);
});

test.each([
  [0, [chunk('Hi'), END], { ok: true, text: 'Hi' }],
  [5, [{ method: 'session/request_permission' }, chunk('No'), END], { ok: true, text: 'No' }],
  [5, [chunk('Hi'), END], { ok: false, reason: 'exit code 5, for a denied permission' }],
  [0, [{ result: { stopReason: 'cancelled' } }], { ok: false, reason: 'the turn stopped with cancelled' }],
  [1, [{ error: { message: 'away' } }], { ok: false, reason: 'away' }],
  [1, [], { ok: false, reason: '' }],
])('exit code %i with %j reports %j', (exitCode, frames, report) => {
  const stderr = '[acpx] session one · agent connected\n';
  expect(readReport({ exitCode, stdout: lines(prompt('a'), ...frames), stderr })).toEqual(report);
});
