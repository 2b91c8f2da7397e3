import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sweepProcesses } from '../../core/sandbox/sweep.ts';
import { mockAgent, oneTurn, say } from '../../testing/acp.ts';
import { tempDir, writeFiles } from '../../testing/files.ts';

const raw = (frame: object) => ({ type: 'raw', text: JSON.stringify({ jsonrpc: '2.0', ...frame }) });
const exit = { type: 'exit', code: 3 };

test.each<[string, object[], RegExp]>([
  ['an exit', [exit], /During session\/prompt, the agent exited with 3/],
  ['a malformed frame', [{ type: 'raw', text: 'Loading…' }], /sent a malformed frame: "Loading…"/],
  ['a cut frame', [{ type: 'cut' }], /sent a frame that was cut off/],
  ['an oversized frame', [{ type: 'raw', text: 'x', repeat: 9 * 1024 * 1024 }], /over the limit of 8 MB/],
  [
    'an update of no known kind',
    [raw({ method: 'session/update', params: { sessionId: 's', update: { sessionUpdate: 'x' } } })],
    /an invalid session\/update/,
  ],
  [
    'a result that breaks the schema',
    [raw({ id: 2, result: { stopReason: 'bored' } })],
    /an invalid session\/prompt result: stopReason/,
  ],
  ['an answer to no request', [raw({ id: 77, result: {} })], /77, which was never made/],
  [
    'an error',
    [{ type: 'error', code: -32603, message: 'Boom', data: { why: 1 } }],
    /with error -32603: "Boom" \{"why":1\}/,
  ],
  ['an exit while its orphan holds the pipe', [{ type: 'orphan', holdsStdout: true }, exit], /exited with 3/],
])('%s ends the turn with its cause, the last frames and the end of stderr', async (_, steps, message) => {
  const { ask } = await mockAgent(oneTurn({ type: 'flood', bytes: 100 }, say('So far'), ...steps));
  await expect(ask()).rejects.toMatchObject({
    problem: {
      message: expect.stringMatching(message),
      seen: expect.stringMatching(/session\/prompt[^]*So far[^]*stderr flood/),
    },
  });
});

test('a lenient client reports what breaks the protocol, and goes on', async () => {
  const warnings: string[] = [];
  const { ask } = await mockAgent(
    oneTurn(
      { type: 'raw', text: 'Loading…' },
      raw({ id: 'skills-reload', result: {} }),
      raw({ method: 'session/update', params: { sessionId: 's', update: { sessionUpdate: 'x' } } }),
      { type: 'read', path: 'new.txt', otherwise: [say('Refused')] },
      say('Read "{{result}}"'),
    ),
    { lenient: true, onWarning: (fault) => warnings.push(fault) },
  );
  expect(await ask()).toMatchObject({ stopReason: 'end_turn', text: 'Read ""' });
  expect(warnings.join('\n')).toMatch(
    /^a malformed frame.*\n.*"skills-reload".*\nan invalid session\/update.*$/,
  );
});

test('a lenient client still gives up on a cut frame', async () => {
  const { ask } = await mockAgent(oneTurn({ type: 'cut' }), { lenient: true });
  await expect(ask()).rejects.toThrow('cut off');
});

test.runIf(process.platform !== 'win32')(
  "a terminal runs a shell line, and keeps its output's order",
  async () => {
    const command = 'echo one && echo two >&2; echo three | cat';
    const { ask } = await mockAgent(oneTurn({ type: 'terminal', command }, say('{{result}}')));
    expect((await ask()).text).toBe('one\ntwo\nthree\n');
  },
);

test('a flood on stderr and a notification of an extension do no harm', async () => {
  const { ask } = await mockAgent(
    oneTurn({ type: 'flood', bytes: 20_000_000 }, raw({ method: '_auth/status_update' }), say('Done')),
  );
  expect(await ask()).toMatchObject({ text: 'Done' });
});

test('an agent that hangs and ignores all is given up on and killed, and its orphan is left to stage 6', async () => {
  const deaf = ['cancel', 'SIGTERM', 'eof'].map((what) => ({ type: 'ignore', what }));
  const { client, child, controller, limits, sandbox } = await mockAgent(
    oneTurn(...deaf, { type: 'orphan' }, say('a'), { type: 'gate', name: 'deaf' }, { type: 'hang' }),
  );
  const session = await client.newSession();
  limits.timeoutMs = 1;
  await expect(client.prompt(session, '')).rejects.toThrow('did not answer session/prompt within 1 ms');
  await controller.reached('deaf');
  controller.release();
  await client[Symbol.asyncDispose]();
  expect((await child.exited).signal).toBe(process.platform === 'win32' ? null : 'SIGKILL');
  const { found } = await sweepProcesses(sandbox.tempRoot, sandbox.root, { settleMs: 0, stopMs: 5000 });
  expect(found).toMatchObject([{ command: expect.stringContaining('mock-agent-orphan') }]);
});

test('files and terminals are served inside the sandbox only', async () => {
  const outside = writeFiles(tempDir(), { private: 'not for the agent' });
  const write = (file: string) => ({ type: 'write', path: file, content: 'x' });
  const refused = [
    { type: 'read', path: path.join(outside, 'private') },
    { type: 'read', path: 'out/private' },
    write('out/new'),
    write('nowhere'),
    write('../scratch/new'),
    write('../project-beside'),
    { type: 'terminal', command: process.execPath, args: ['-v'], cwd: outside },
  ];
  const { ask, sandbox, controller } = await mockAgent(
    oneTurn(...refused, { type: 'read', path: 'lines', line: 2, limit: 1 }, say('{{result}}')),
  );
  writeFiles(sandbox.project, { lines: 'a\nb\nc\n' });
  symlinkSync(outside, path.join(sandbox.project, 'out'), 'junction');
  symlinkSync(path.join(outside, 'new'), path.join(sandbox.project, 'nowhere'), 'junction');

  expect((await ask()).text).toBe('b\n');
  expect(
    controller.receipts.flatMap((receipt) => (receipt.type === 'call' ? [receipt.outcome] : [])),
  ).toEqual([...refused.map(() => 'refused'), 'done']);
  expect(existsSync(path.join(outside, 'new'))).toBe(false);
});
