import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { compiledFile, ownFile } from '../../core/own-files.ts';
import { testSandbox } from '../../testing/sandbox.ts';

test('the mock agent is driven by acpx, a client that shares no code with it', async () => {
  const { sandbox } = await testSandbox();
  const agent = [process.execPath, compiledFile('scripts/cli.js'), 'mock-agent', '--transcript', 'asks-first']
    .map((arg) => JSON.stringify(arg))
    .join(' ');
  const acpx = ownFile('.cache/acpx-0.19.1/node_modules/acpx/dist/cli.js');
  const result = await sandbox.exec(
    [
      process.execPath,
      acpx,
      '--agent',
      agent,
      '--cwd',
      sandbox.project,
      '--approve-all',
      '--format',
      'json',
      'exec',
      'Go',
    ],
    { timeoutMs: 60_000 },
  );
  expect(result).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/request_permission[^]*fs\/write_text_file[^]*Written: hello[^]*end_turn/),
  });
  expect(readFileSync(path.join(sandbox.project, 'hello.txt'), 'utf8')).toBe('hello');
});
