import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../drivers/testing/files.ts';
import { expectNoStackTrace, machine, platformCopy, statuses } from '../testing/cli.ts';

test.each([
  ['no config', [], /There is no platform\.config\.ts/],
  ['a missing config', ['--config', 'nope.ts'], /nope\.ts: no such file/],
  ['an unknown lane', ['--demo', '--lane', 'nightly'], /Unknown lane "nightly".* has product-mock/],
  ['an unknown flag', ['--demo', '--fast'], /unknown option '--fast'/],
  [
    'a second way to choose the lane',
    ['--demo', '--', '--project=x'],
    /--project cannot be passed on[^]*--lane/,
  ],
])('%s is a usage error that creates nothing', async (_, args, message) => {
  const host = machine();
  const { exitCode, stderr, stdout } = await host.cli(['run', ...args]);
  expect({ exitCode, stdout, stderr }).toEqual({
    exitCode: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
  expectNoStackTrace(stderr);
  expect(readdirSync(host.cwd)).toEqual([]);
  await host.expectNothingLeft();
});

test.each([
  [{ scopes: 'e2e' }, /platform\.config\.json: scopes: .*expected array/],
  [
    { ui: { selectors: { observer: { crads: 'p' } } } },
    /ui\.selectors\.observer: there is no selector "crads"/,
  ],
  [{ workspace: 'nowhere' }, /workspace: .*nowhere is not a folder/],
  [{ packages: ['@e2e-reference/typo'] }, /There is no package @e2e-reference\/typo/],
])('the bad config %j is a usage error, in JSON too', async (settings, message) => {
  const host = machine();
  const { exitCode, stdout, stderr } = await host.cli([
    'run',
    '--json',
    '--config',
    platformCopy(settings).config,
  ]);
  expect([exitCode, JSON.parse(stdout).failures[0].message]).toEqual([2, expect.stringMatching(message)]);
  expectNoStackTrace(stderr);
  expect(readdirSync(host.cwd)).toEqual([]);
});

async function runLane(args: string[], env = {}) {
  const host = machine();
  const { exitCode, all } = await host.cli(['run', '--out', 'out', ...args], env);
  expectNoStackTrace(all);
  await host.expectNothingLeft();
  const evidence = JSON.parse(readFileSync(path.join(host.cwd, 'out/evidence.json'), 'utf8'));
  return {
    exitCode,
    all,
    verdict: evidence.verdict,
    stages: statuses(evidence),
    failures: evidence.failures,
  };
}

test('a missing browser blocks, with the command to type', async () => {
  expect(await runLane(['--demo'], { PLATFORM_E2E_BROWSER: '/no/such/chrome' })).toMatchObject({
    exitCode: 3,
    verdict: 'blocked',
    stages: { install: 'not-run', ui: 'blocked' },
    all: expect.stringMatching(
      /\/no\/such\/chrome, set in PLATFORM_E2E_BROWSER, does not exist[^]*npx playwright install/,
    ),
  });
});

test('a Node that the platform does not run on blocks', async () => {
  expect(await runLane(['--config', platformCopy({ node: '>=99' }).config])).toMatchObject({
    exitCode: 3,
    all: expect.stringContaining('needs Node >=99'),
  });
});

test('an unbuilt workspace blocks at the install, once', async () => {
  const { dir, config } = platformCopy();
  rmSync(path.join(dir, 'packages/orchestrator/cli.js'));
  writeFiles(dir, { 'package.json': { workspaces: ['packages/*'], scripts: { build: 'make' } } });
  expect(await runLane(['--config', config])).toMatchObject({
    exitCode: 3,
    stages: { install: 'blocked', create: 'not-run', teardown: 'passed' },
    failures: [
      { message: expect.stringMatching(/not built: @e2e-reference\/orchestrator declares cli\.js/) },
    ],
  });
});

test('a CLI that prints junk fails the create stage, and its junk stays text', async () => {
  const { dir, config } = platformCopy();
  writeFiles(dir, { 'packages/orchestrator/cli.js': '#!/usr/bin/env node\nconsole.log("\\x1b[2JWelcome!")' });
  const result = await runLane(['--config', config, '--', '--grep', 'replay']);
  expect(result).toMatchObject({
    exitCode: 1,
    stages: { install: 'passed', create: 'failed', dispatch: 'not-run', teardown: 'passed' },
    failures: [
      {
        message: expect.stringMatching(/run:create printed something that is not JSON: .*Welcome!/),
        reproduce: expect.stringContaining('--grep'),
      },
    ],
  });
  expect(result.all).not.toContain('\x1b');
});

test.each([
  [['--grep', 'no such test'], 1, /No test ran/],
  [['--grep', 'no such test', '--pass-with-no-tests'], 1, /No test ran/],
  [['--list'], 1, /happy path[^]*No test ran/],
  [['--frobnicate'], 2, /unknown option '--frobnicate'/],
])('with %j no test runs, so nothing passes', async (args, exitCode, message) => {
  expect(await runLane(['--demo', '--', ...args])).toMatchObject({
    exitCode,
    all: expect.stringMatching(message),
  });
});
