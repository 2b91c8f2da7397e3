import { expect, test } from 'platform-e2e';

test('the installed CLI counts words', async ({ cli, sandbox }) => {
  await sandbox.writeProjectFile('my notes.txt', 'one two\nthree\n');
  expect(await cli.run('tally', ['my notes.txt'])).toEqual({ exitCode: 0, stdout: '3\n', stderr: '' });

  const { exitCode, stderr } = await cli.run('tally', ['missing.txt']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('no such file')]);
});
