import { readdirSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { expectNoStackTrace, machine, platformCopy, statuses } from '../testing/cli.ts';
import { runInProcess } from '../testing/small-lane.ts';
import { teardownGate } from '../tools/gates/lane-gates.ts';

test.each([
  ['no config', [], /There is no platform\.config\.ts/],
  ['an unknown flag', ['--demo', '--fast'], /unknown option '--fast'/],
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

test('a bad config is a usage error in JSON too', async () => {
  const host = machine();
  const { config } = platformCopy({ scopes: 'e2e' });
  const { exitCode, stdout, stderr } = await host.cli(['run', '--json', '--config', config]);
  expect([exitCode, JSON.parse(stdout).failures[0].message]).toEqual([
    2,
    expect.stringMatching(/platform\.config\.json: scopes: .*expected array/),
  ]);
  expectNoStackTrace(stderr);
  expect(readdirSync(host.cwd)).toEqual([]);
});

async function expectRefused(args: string[], message: RegExp) {
  const dir = tempDir();
  await expect(runInProcess(['--out', path.join(dir, 'out'), ...args])).rejects.toMatchObject({
    problem: { kind: 'usage' },
    message: expect.stringMatching(message),
  });
  expect(readdirSync(dir)).toEqual([]);
}

test.each([
  [['--config', 'nope.ts'], /nope\.ts: no such file/],
  [['--demo', '--lane', 'nightly'], /Unknown lane "nightly".* has product-mock/],
  [['--demo', '--', '--project=x'], /--project cannot be passed on[^]*--lane/],
  [['--demo', '--harness', 'eliza'], /"eliza" is not among claude-code, codex/],
  [['--demo', '--harness', 'cursor', '--rehearse'], /Cursor cannot be rehearsed/],
  [['--demo', '--lane', 'product-mock', '--rehearse'], /for a live lane/],
  [['--demo', '--refuse', '401'], /needs --rehearse/],
  [['--demo', '--rehearse', '--transcript', 'greets'], /is for the mock agent/],
])('%j is refused before anything is created', expectRefused);

test.each([
  [
    { ui: { selectors: { observer: { crads: 'p' } } } },
    /ui\.selectors\.observer: there is no selector "crads"/,
  ],
  [{ workspace: 'nowhere' }, /workspace: .*nowhere is not a folder/],
  [{ packages: ['@e2e-reference/typo'] }, /There is no package @e2e-reference\/typo/],
])('the config %j is refused before anything is created', (settings, message) =>
  expectRefused(['--config', platformCopy(settings).config], message),
);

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
    teardownProblems: (await teardownGate(path.join(host.cwd, 'out'))).problems,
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
    stages: { install: 'blocked', create: 'not-run' },
    // Though the test of the session server's shutdown never ran.
    teardownProblems: [],
    failures: [
      { message: expect.stringMatching(/not built: @e2e-reference\/orchestrator declares cli\.js/) },
    ],
  });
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
