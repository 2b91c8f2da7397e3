import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { UsageError } from '../../../drivers/core/errors.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine } from '../../testing/cli.ts';
import { audit } from './audit.ts';
import { monorepo, TEST } from './testing/repo.ts';

test('the command holds floors and baseline to a base ref, and runs none of the code', async () => {
  const { cli, env } = machine();
  const root = monorepo({
    '.gitignore': 'out/\n',
    'packages/a/out/built.test.js': 'await page.waitForTimeout(1);',
    'packages/a/vitest.config.js':
      "require('node:fs').writeFileSync(__dirname + '/ran', '');\nmodule.exports = {};",
    'testing/floors.json': { 'packages/a': { testFiles: 2 } },
    'testing/time-baseline.json': { schemaVersion: 1, files: {} },
  });
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=t', '-c', 'user.email=t@example.com', ...args], { cwd: root, env });
  await git('init');
  await git('add', '.');
  await git('commit', '-m', 'base');
  writeFiles(root, {
    'packages/b/src/new.test.ts': `${TEST}await page.waitForTimeout(1);`,
    'testing/floors.json': { '@s/a': { testFiles: 1 } },
    'testing/time-baseline.json': {
      schemaVersion: 1,
      files: { 'packages/b/src/new.test.ts': { sleep: [1] } },
    },
  });

  const [lowered, allowed] = await Promise.all([
    cli(['audit', root, '--base', 'HEAD', '--json']),
    cli(['audit', root, '--base', 'HEAD', '--allow-lower']),
  ]);
  expect([lowered.exitCode, allowed.exitCode]).toEqual([1, 0]);
  expect(JSON.parse(lowered.stdout)).toMatchObject({
    schemaVersion: 1,
    verdict: 'failed',
    findings: [
      { kind: 'lowered', file: 'testing/floors.json', line: 3 },
      { kind: 'lowered', file: 'testing/time-baseline.json', line: 4 },
    ],
  });
  expect(allowed.stdout).toMatch(
    /testFiles was 2 at HEAD, and is 1 now; allowed by --allow-lower\n[^]*PASSED 3 test files/,
  );
  const unknown = audit(root, { base: 'nowhere' });
  await expect(unknown).rejects.toThrow(UsageError);
  await expect(unknown).rejects.toThrow('"nowhere" is not a commit');
  expect(existsSync(path.join(root, 'packages/a/ran'))).toBe(false);
});

test('that there is no release workflow is said once', async () => {
  const root = monorepo({ '.github/workflows/release.yml': 'on: workflow_call\njobs: {}' });
  const { exitCode, stdout } = await machine().cli(['audit', root]);
  expect([exitCode, stdout.match(/^✗ .*/gm)]).toEqual([
    1,
    ['✗ There is no release workflow, so none gates the tests of 2 workspaces.'],
  ]);
});
