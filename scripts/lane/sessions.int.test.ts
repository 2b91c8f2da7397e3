import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ownFile } from '../../drivers/core/own-files.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { machine, platformCopy, statuses } from '../testing/cli.ts';

/** The config that docs/sessions.md arrives at. */
function sessionPlatform() {
  const { dir } = platformCopy();
  writeFiles(dir, {
    'sessions.config.ts': `
      import driver from ${JSON.stringify(ownFile('fixtures/drivers/reference.js'))};
      import { sessionPage } from ${JSON.stringify(ownFile('scripts/testing/session-page.ts'))};
      export default {
        name: 'chat', workspace: '.', packages: ['@e2e-reference/console-web'], install: { mode: 'tarball' },
        layout: { allow: ['home/.console/**'] }, driver, sessionPage,
      };`,
  });
  return { dir, config: path.join(dir, 'sessions.config.ts') };
}

test('a platform with only sessions takes six stages, with its own driver and page object', async () => {
  const host = machine();
  const args = [
    'run',
    '--config',
    sessionPlatform().config,
    '--json',
    '--',
    '--grep=a person types|request denied|turn is stopped',
  ];
  const { exitCode, stdout, stderr } = await host.cli(args);
  expect(exitCode, stderr).toBe(0);
  expect(stderr).toContain('3 of 3 selected tests passed');
  expect(Object.values(statuses(JSON.parse(stdout)))).not.toContain('not-applicable');
  await host.expectNothingLeft();
});

test('explore finds a session that calls the turn of a dead agent answered, and the saved case passes once that is mended', async () => {
  const [host, { dir, config }] = [machine(), sessionPlatform()];
  const file = path.join(dir, 'packages/console-web/session.js');
  const sound = readFileSync(file, 'utf8');
  writeFileSync(file, sound.replace("this.#endTurn('error', why)", "this.#endTurn('resolved', why)"));
  const found = await host.cli([
    'explore',
    '--config',
    config,
    '--json',
    '--seed=1',
    '--cases=2',
    '--jobs=1',
  ]);
  expect(found.exitCode, found.stderr).toBe(1);
  const { findings } = JSON.parse(found.stdout);
  expect(findings).toMatchObject([
    {
      kind: 'crashes',
      tasks: 1,
      message: 'When the agent is killed, the agent died mid-turn, but the platform reported success.',
    },
  ]);

  const replay = () => host.cli(['explore', '--config', config, '--replay', findings[0].repro]);
  expect((await replay()).exitCode).toBe(1);
  writeFileSync(file, sound);
  expect((await replay()).exitCode).toBe(0);
  await host.expectNothingLeft();
});
