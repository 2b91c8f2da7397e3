import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { locateNpm } from '../../install/npm/locate.ts';
import { writeFiles } from '../../testing/files.ts';
import { node, testSandbox } from '../../testing/sandbox.ts';

const timeoutMs = 60_000;
const ECHO = 'console.log(JSON.stringify([process.execArgv[0], ...process.argv.slice(2)]))';
const TEXTS = [
  'one\ntwo\r\nthree',
  'say "hi" \\"there\\"',
  '100% of %PATH% and !PATH!',
  'a^b & echo c | d > e (f)',
  'C:\\a folder\\',
  '',
  'żółć 日本語 🙂',
  // More than cmd.exe takes.
  'x'.repeat(9000),
];

test('any text reaches a bin that npm has linked, with the flags of its first line', async () => {
  const { sandbox } = await testSandbox();
  writeFiles(sandbox.project, {
    'package.json': { name: 'a', version: '1.0.0', bin: { repeat: 'my bin/repeat.js' } },
    'my bin/repeat.js': `#!/usr/bin/env -S node --no-warnings\n${ECHO}`,
  });
  const install = [locateNpm().executable, 'install', '--global', '--install-links', '.'] as const;
  expect(await sandbox.exec(install, { timeoutMs })).toMatchObject({ code: 0 });
  const { stdout } = await sandbox.exec(['repeat', ...TEXTS], { timeoutMs });
  expect(JSON.parse(stdout)).toEqual(['--no-warnings', ...TEXTS]);
});

test('any text reaches the program behind a shim of ours', async () => {
  const { sandbox } = await testSandbox();
  const { env } = await sandbox.shim('repeat', node(ECHO, 'skipped', '50% "own"'));
  const { stdout } = await sandbox.exec(['repeat', ...TEXTS], { env, timeoutMs });
  expect(JSON.parse(stdout)).toEqual(['-e', '50% "own"', ...TEXTS]);
});

test.runIf(process.platform === 'win32')('a line break for any other batch file is refused', async () => {
  const { sandbox } = await testSandbox();
  const file = path.join(writeFiles(sandbox.project, { 'own.cmd': '@echo ran' }), 'own.cmd');
  expect((await sandbox.exec([file, 'a b'], { timeoutMs })).stdout).toBe('ran\r\n');
  await expect(sandbox.exec([file, 'a\nb'], { timeoutMs })).rejects.toThrow(
    /own\.cmd is a batch file, and cmd\.exe cannot pass it an argument with a line break/,
  );
});

test('an argument that no program can take is a failure in words, and leaves no file open', async () => {
  const { sandbox } = await testSandbox();
  const countOpen = () => (process.platform === 'linux' ? readdirSync('/proc/self/fd').length : 0);
  const before = countOpen();
  expect(() => sandbox.spawn(node('0', 'a\0b'))).toThrow(/^Could not start .*null bytes/);
  expect(countOpen()).toBe(before);
});

test.runIf(process.platform === 'win32')('a variable replaces one that differs only in case', async () => {
  const { sandbox } = await testSandbox({ env: { Temp: 'C:\\config' } });
  const script = node('console.log(process.env.TEMP, process.env.HOME)');
  const { stdout } = await sandbox.exec(script, { env: { home: 'C:\\call' }, timeoutMs });
  expect(stdout).toBe('C:\\config C:\\call\n');
});
