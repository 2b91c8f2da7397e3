import type { ChatCompletionRequest } from '@copilotkit/aimock';
import { expect, test } from 'vitest';
import { answer, type StepRequest } from './answer.ts';
import { harnessSchema, requireRehearsal } from './harness-schema.ts';
import { claudeCode } from './presets/claude-code.ts';
import { writeScript } from './script.ts';

type Message = ChatCompletionRequest['messages'][number];

const rehearsal = requireRehearsal(harnessSchema.parse(claudeCode));
const script = writeScript([{ run: 'create "a b"' }, { say: 'Waiting' }, { run: 'post [[id]] [[other]]' }]);
const assistant: Message = { role: 'assistant', content: null };

function ask(messages: Message[], names = ['Bash', 'Write']) {
  const asked: StepRequest[] = [];
  const tools = names.map((name) => ({ type: 'function' as const, function: { name } }));
  return { reply: answer({ messages, tools }, rehearsal, (one) => asked.push(one)), asked };
}

const bash = (command: string) => ({ toolCalls: [{ name: 'Bash', arguments: JSON.stringify({ command }) }] });

test('a script is followed one step for each answer, with the latest value of each field', () => {
  const prompt: Message = { role: 'user', content: [{ type: 'text', text: `Context.\n${script}` }] };
  const created = [prompt, assistant, { role: 'tool', content: '{"id":"a"}\n{ "id": "b-1" }' } as const];
  expect(ask([prompt]).reply).toEqual(bash('create "a b"'));
  expect(ask(created).reply).toEqual({ content: 'Waiting' });
  expect(ask([...created, assistant, { role: 'user', content: 'Go on' }])).toMatchObject({
    reply: bash('post b-1 [[other]]'),
    asked: [{ script, step: 2 }],
  });
});

test('a request after the last step is refused', () => {
  expect(ask([{ role: 'user', content: script }, assistant, assistant, assistant]).reply).toMatchObject({
    status: 400,
  });
});

test('a request without the tool, as for a title, is no step', () => {
  expect(ask([{ role: 'user', content: script }], [])).toEqual({
    reply: { content: 'Hello from the scripted model.' },
    asked: [],
  });
});

test('a file is written once', () => {
  const prompt: Message = { role: 'user', content: 'Write that to the file a.txt, and to no other.' };
  expect(ask([prompt]).reply).toMatchObject({
    toolCalls: [{ name: 'Write', arguments: expect.stringContaining('a.txt') }],
  });
  expect(ask([prompt, assistant, { role: 'tool', content: 'Done' }]).reply).toHaveProperty('content');
});
