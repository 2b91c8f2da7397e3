// The shipped controls all run in `npm test`. These are the ways in which a proof does not hold.
import { expect, test } from 'vitest';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine, platformCopy } from '../../testing/cli.ts';

const own = (id: string, patch: object) => ({
  id,
  stage: 'install',
  checks: ['install.npm'],
  patches: [{ package: '@e2e-reference/sdk', file: 'index.js', ...patch }],
});

async function prove(faults: { id: string }[], config = platformCopy().config) {
  const host = machine();
  writeFiles(host.cwd, { 'my faults.json': { schemaVersion: 1, faults } });
  const { exitCode, stdout } = await host.cli([
    'prove',
    '--json',
    '--config',
    config,
    '--faults',
    'my faults.json',
    '--only',
    ...faults.map(({ id }) => id),
  ]);
  await host.expectNothingLeft();
  return { exitCode, ...JSON.parse(stdout) };
}

const postinstall = (script: string) => ({
  file: 'package.json',
  merge: { scripts: { postinstall: script } },
});

test("a user's faults survive, fail elsewhere or do not apply", async () => {
  const faults = [
    own('harmless', { content: '' }),
    own('elsewhere', { remove: true }),
    own('outdated', { find: 'gone', replace: '' }),
  ];
  expect(await prove(faults)).toMatchObject({
    exitCode: 1,
    originalUntouched: true,
    controls: [
      { id: 'harmless', stage: 'install', status: 'survived' },
      { id: 'elsewhere', status: 'unknown', reason: expect.stringContaining('install.pack failed instead') },
      { id: 'outdated', status: 'unknown', reason: expect.stringContaining('does not apply') },
    ],
  });
});

test('a platform that is red already catches nothing', async () => {
  const { dir, config } = platformCopy();
  writeFiles(dir, { 'packages/orchestrator/cli.js': '#!/usr/bin/env node\n' });
  const fault = { ...own('mute', { content: '' }), stage: 'create', checks: ['create.run'], test: 'replay' };
  expect(await prove([fault], config)).toMatchObject({
    exitCode: 1,
    baselines: [{ verdict: 'failed' }],
    controls: [{ status: 'unknown' }],
  });
});

test('a fault that reaches the original fails the proof, though it was caught', async () => {
  const { dir, config } = platformCopy();
  expect(
    await prove(
      [own('reaches-out', postinstall(`echo // >> "${dir}/packages/sdk/run.js" && exit 1`))],
      config,
    ),
  ).toMatchObject({
    exitCode: 1,
    originalUntouched: false,
    controls: [{ status: 'caught' }],
    failures: [{ message: expect.stringContaining('@e2e-reference/sdk/run.js (changed)') }],
  });
});

test('an unknown control is a usage error', async () => {
  expect(await machine().cli(['prove', '--demo', '--only', 'typo'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no control typo'),
  });
});
