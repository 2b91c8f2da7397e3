import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { listParts, readDefinitions } from '../acp/schema.ts';
import { compiledFile, ownFile } from '../../core/own-files.ts';
import { mockAgent, oneTurn, request, say, WHOLE_TURN, writeTranscript } from '../../testing/acp.ts';
import { stopReasonSchema } from './transcript-schema.ts';

const shipped = (name: string) => ownFile(`fixtures/transcripts/${name}.json`);
const listKinds = ({ updates }: { updates: { sessionUpdate: string }[] }) =>
  updates.map((update) => update.sessionUpdate);

test('every stable kind of update is sent, and those that need a capability only when it is offered', async () => {
  const capabilities = { plan: {}, subagents: {}, session: { compaction: {}, notices: {} } };
  expect(listKinds(await (await mockAgent(shipped('every-update'), { capabilities })).ask()).sort()).toEqual(
    Object.keys(listParts(readDefinitions()))
      .flatMap((name) => /^update (.*)/.exec(name)?.[1] ?? [])
      .sort(),
  );
  const plain = listKinds(await (await mockAgent(shipped('every-update'))).ask());
  expect([plain.length, plain.includes('notice')]).toEqual([11, false]);
});

test('turns are played in order, with every stop reason, and each session has its own', async () => {
  const turns = stopReasonSchema.options.map((stopReason) => ({ steps: [], stopReason }));
  const { client, ask } = await mockAgent({
    sessions: [{ turns }],
    turns: [{ steps: [say('I am {{sessionId}}')] }],
  });
  const first = await client.newSession();
  for (const { stopReason } of turns) expect(await client.prompt(first, '')).toMatchObject({ stopReason });
  await expect(client.prompt(first, '')).rejects.toThrow('no more turns for session-1');
  expect([(await ask()).text, (await ask()).text]).toEqual(['I am session-2', 'I am session-3']);
});

test('a session needs a sign-in, and a loaded one replays its history and goes on', async () => {
  const history = [{ sessionUpdate: 'user_message_chunk', content: { type: 'text', text: 'Earlier' } }];
  const { client } = await mockAgent({
    authMethods: [{ id: 'key', name: 'Key' }],
    saved: { old: { history, ...oneTurn(say('Again')) } },
  });
  await expect(client.loadSession('old')).rejects.toThrow('error -32000');
  await expect(client.authenticate('other')).rejects.toThrow('no auth method');
  await client.authenticate('key');
  expect(await client.loadSession('old')).toEqual(history);
  expect(await client.prompt('old', 'More')).toMatchObject({ text: 'Again' });
  expect(await client.loadSession('old')).toMatchObject(
    ['Earlier', 'More', 'Again'].map((text) => ({ content: { text } })),
  );
  await expect(client.loadSession('unknown')).rejects.toThrow('unknown');
});

test.each([
  ['allow', undefined, 'Written: hello', true],
  ['allow', {}, 'Written: ', true],
  ['reject', undefined, 'Not written.', false],
  ['cancel', undefined, '', false],
])(
  'the answer "%s" picks its branch, with the capabilities %j',
  async (answer, capabilities, text, written) => {
    const { ask, sandbox, controller } = await mockAgent(shipped('asks-first'), {
      permissions: [answer],
      capabilities,
    });
    expect([(await ask()).text, existsSync(path.join(sandbox.project, 'hello.txt'))]).toEqual([
      text,
      written,
    ]);
    if (capabilities)
      expect(controller.receipts).toContainEqual({ type: 'call', step: 'write', outcome: 'not offered' });
  },
);

test('a terminal runs to its end, or is killed', async () => {
  const run = (script: string, more = {}) => ({
    type: 'terminal',
    command: process.execPath,
    args: ['-e', script],
    ...more,
  });
  const { ask } = await mockAgent(
    oneTurn(
      run('process.stdout.write("äö" + process.cwd().slice(-7))', { outputByteLimit: 10 }),
      say('{{result}}'),
      run('net.createServer().listen(0, "127.0.0.1")', { kill: true }),
      say('!'),
    ),
  );
  expect((await ask()).text).toBe('öproject!');
});

test('a cancel ends a hang, and the turn says its last words', async () => {
  const { ask } = await mockAgent({
    turns: [{ steps: [say('a'), { type: 'hang' }, say('b')], onCancel: [say('z')] }],
  });
  expect(await ask({ cancelOn: () => true })).toMatchObject({ stopReason: 'cancelled', text: 'az' });
});

describe('at a gate', () => {
  async function held(...before: object[]) {
    const agent = await mockAgent(
      oneTurn(...before, { type: 'gate', name: 'one' }, say('a'), { type: 'gate', name: 'two' }, say('b')),
    );
    const turn = agent.ask();
    await agent.controller.reached('two');
    expect(agent.controller.receipts).toEqual([
      { type: 'prompt', text: 'Hi?' },
      ...['one', 'two'].map((name) => ({ type: 'gate', name })),
    ]);
    return { ...agent, turn };
  }

  test('a killed agent says no more', async () => {
    const { controller, turn } = await held();
    controller.kill();
    await expect(turn).rejects.toThrow(/the agent (was ended by SIGKILL|exited)/);
    expect(controller.receipts).toHaveLength(3);
  });

  test.each([
    [[], { stopReason: 'cancelled', text: 'a' }],
    [[{ type: 'ignore', what: 'cancel' }], { stopReason: 'end_turn', text: 'ab' }],
  ])('a cancel arrives, and after %j the released agent ends as %j', async (before, ending) => {
    const { controller, client, turn } = await held(...before);
    await client.cancel('session-1');
    await controller.received('cancel');
    controller.release();
    expect(await turn).toMatchObject(ending);
  });
});

describe('platform-e2e mock-agent', () => {
  const cli = compiledFile('scripts/cli.js');
  const play = (lines: string[], ...args: string[]) =>
    execa(process.execPath, [cli, 'mock-agent', ...args], { input: lines.join('\r\n'), reject: false });

  test('plays a default turn, though its input has ended already', async () => {
    expect(await play(WHOLE_TURN)).toMatchObject({
      exitCode: 0,
      stdout: expect.stringMatching(/Hello from the mock agent.*\n.*"end_turn"}}$/),
    });
  });

  test('plays prompts that were piped in together one after the other', async () => {
    const transcript = writeTranscript({ turns: [{ steps: [say('a'), say('b')] }, { steps: [say('c')] }] });
    const again = request(3, 'session/prompt', { sessionId: 'session-1', prompt: [] });
    const { stdout } = await play([...WHOLE_TURN, again, ''], '--transcript', transcript);
    expect(stdout).toMatch(/"a"[^]*"b"[^]*"id":2,"result"[^]*"c"[^]*"id":3,"result"/);
  });

  test('gives the same bytes every time', async () => {
    const runs = await Promise.all([1, 2, 3].map(() => play(WHOLE_TURN, '--transcript', 'every-update')));
    expect([new Set(runs.map(({ stdout }) => stdout)).size, runs[0]?.stdout.split('\n').length]).toEqual([
      1, 14,
    ]);
  });

  test('refuses a malformed frame, one that breaks the schema and an unknown method, and goes on', async () => {
    const { stdout } = await play([
      ...WHOLE_TURN.slice(0, 2),
      'junk',
      request(9, 'session/prompt', { sessionId: 'session-1', prompt: [{ type: 'smell' }] }),
      request(8, 'session/list', {}),
      ...WHOLE_TURN.slice(2),
    ]);
    expect(stdout.split('\n').map((line) => JSON.parse(line))).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: null, error: expect.objectContaining({ code: -32700 }) }),
        expect.objectContaining({ id: 9, error: expect.objectContaining({ code: -32602 }) }),
        expect.objectContaining({ id: 8, error: expect.objectContaining({ code: -32601 }) }),
        expect.objectContaining({ id: 2, result: { stopReason: 'end_turn' } }),
      ]),
    );
  });
});
