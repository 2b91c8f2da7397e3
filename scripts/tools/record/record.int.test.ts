import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { oneTurn, say, writeTranscript } from '../../../drivers/testing/acp.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine } from '../../testing/cli.ts';

const mock = (transcript: string) => [
  '--',
  process.execPath,
  compiledFile('scripts/cli.js'),
  'mock-agent',
  '--transcript',
  transcript,
];

test('a recording hides a secret that came in two chunks, and a recording of it is the same', async () => {
  const host = machine();
  const toolCall = { toolCallId: 'toolu_0123456789', title: 'Write {{cwd}}/a.txt' };
  const source = oneTurn(
    { type: 'permission', toolCall },
    { type: 'write', path: 'a.txt', content: 'a' },
    say('sk-own-'),
    say('secret in {{home}}/.rc'),
  );
  const { stdout } = await host.cli(['record', ...mock(writeTranscript(source))], {
    SOME_API_KEY: 'sk-own-secret',
  });
  expect(JSON.parse(stdout).turns[0].steps).toMatchObject([
    { type: 'permission', toolCall: { toolCallId: 'id-1', title: 'Write {{cwd}}/a.txt' } },
    { type: 'write', path: `{{cwd}}${path.sep}a.txt` },
    { type: 'gate', name: 'mid-turn' },
    say('*** in {{home}}/.rc'),
    { type: 'save', file: 'a.txt', content: 'a' },
  ]);
  expect((await host.cli(['record', ...mock(writeTranscript(JSON.parse(stdout)))])).stdout).toBe(stdout);
  await host.expectNothingLeft();
});

test('a recording keeps what a replay needs, and no secret under any name or as a key', async () => {
  const content = 'https://x.invalid{{home}} 123e4567-e89b-12d3-a456-426614174000';
  const node = (script: string, kill: boolean) => ({
    type: 'terminal',
    command: process.execPath,
    args: ['-e', script],
    kill,
  });
  const source = oneTurn(
    { type: 'write', path: 'a.txt', content },
    { type: 'read', path: 'a.txt', line: 1, limit: 1 },
    node('setInterval(() => {}, 1000)', true),
    node('', false),
    { type: 'permission', toolCall: { toolCallId: 'a', rawInput: { 'canary/pg': 'canary/db' } } },
  );
  const { stdout } = await machine().cli(['record', ...mock(writeTranscript(source))], {
    PGPASSWORD: 'canary/pg',
    DB_PASS: 'canary/db',
  });
  expect(JSON.parse(stdout).turns[0].steps.slice(0, 5)).toMatchObject([
    { content: expect.stringMatching(/invalid[^{]+ 123e4567-/) },
    { line: 1, limit: 1 },
    { kill: true },
    { kill: false },
    { toolCall: { rawInput: { '***': '***' } } },
  ]);
});

test('a turn that fails leaves an earlier recording as it was', async () => {
  const host = machine();
  writeFiles(host.cwd, { 't.json': 'earlier' });
  expect(await host.cli(['record', '--out', 't.json', ...mock('dies-mid-turn')])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('exited with 3'),
  });
  expect(readFileSync(path.join(host.cwd, 't.json'), 'utf8')).toBe('earlier');
  await host.expectNothingLeft();
});

test.each([[[]], [['--', 'no-such-agent']], [['--harness', 'eliza']]])(
  '%j is a usage error',
  async (args) => {
    expect(await machine().cli(['record', ...args])).toMatchObject({ exitCode: 2 });
  },
);
