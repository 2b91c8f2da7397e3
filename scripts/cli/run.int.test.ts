import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { compiledFile, ownFile } from '../../drivers/core/own-files.ts';
import { snapshotTree } from '../../drivers/core/files.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { expectValidEvidence } from '../report/testing/runs.ts';
import { machine, statuses } from '../testing/cli.ts';
import { creatingPlatform, NO_LOADER, only, smallPlatform, spec } from '../testing/small-lane.ts';

test('two lanes at once, one for each way of dispatch, do not meet and leave the machine as it was', async () => {
  const host = machine();
  const { dir, config } = smallPlatform({
    install: { mode: 'verdaccio' },
    lanes: { direct: { dispatch: { via: 'acp' } } },
  });
  const checkout = await snapshotTree(dir);
  const run = (lane: string) =>
    host.cli(['run', '--json', '--config', config, '--lane', lane, ...only('chaos')]);

  const results = await Promise.all([run('product-mock'), run('direct')]);
  expect(results.map(({ exitCode, stdout }) => ({ exitCode, ...JSON.parse(stdout) }))).toMatchObject(
    ['harness-cli', 'acp'].map((via) => ({
      exitCode: 0,
      schemaVersion: 1,
      verdict: 'passed',
      partial: true,
      stages: expect.arrayContaining([expect.objectContaining({ name: 'dispatch', via })]),
    })),
  );
  const outs = readdirSync(path.join(host.cwd, 'e2e-results'));
  expect(outs).toHaveLength(2);
  for (const out of outs) {
    const read = (file: string) => readFileSync(path.join(host.cwd, 'e2e-results', out, file), 'utf8');
    const evidence = JSON.parse(read('evidence.json'));
    expectValidEvidence(evidence);
    expect(evidence).toMatchObject({
      versions: { browser: expect.stringMatching(/\d+\.\d+/) },
      digests: { config: expect.any(String), packages: expect.any(String) },
    });
    // The agent is killed, and the frames up to then are there, once each.
    const page = read('summary.html');
    expect(page.match(/<summary>client → session\/prompt</g)).toHaveLength(1);
    for (const part of ['agent → session/update', 'RUN_FAILED', 'data:image/jpeg', 'index.html#?testId='])
      expect(page).toContain(part);
  }
  expect(await snapshotTree(dir)).toEqual(checkout);
  await host.expectNothingLeft();
});

test('a CLI that prints junk and litters fails create and teardown, whatever the reporters, and earlier evidence is kept', async () => {
  const host = machine();
  const { dir, config } = creatingPlatform();
  const litter = `import fs from 'node:fs'; fs.writeFileSync(process.env.HOME + '/.litter', ''); console.log('\\x1b[2JWelcome!')`;
  writeFiles(dir, { 'packages/orchestrator/cli.js': `#!/usr/bin/env node\n${litter}` });
  writeFiles(host.cwd, { 'out/evidence.json': 'earlier' });

  const actions = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: path.join(host.cwd, 'summary') };

  const { exitCode, stdout, stderr } = await host.cli(
    [
      'run',
      '--json',
      '--config',
      config,
      '--out',
      'out',
      ...only('creates'),
      `--reporter=dot,${compiledFile('scripts/report/reporter.js')}`,
    ],
    { ...actions, ...NO_LOADER },
  );
  const evidence = JSON.parse(stdout);
  expect([exitCode, statuses(evidence), evidence.failures[0]]).toMatchObject([
    1,
    { install: 'passed', create: 'failed', dispatch: 'not-run', teardown: 'failed' },
    {
      message: expect.stringMatching(/run:create printed something that is not JSON: .*Welcome!/),
      reproduce: expect.stringContaining('--grep'),
    },
  ]);
  expectValidEvidence(evidence);
  expect(stdout + stderr).not.toContain('\x1b');
  // Once, though the reporter was asked for as well.
  expect(stderr.match(/^::error .*?::/gm)).toEqual([expect.stringContaining('title=create.run failed')]);
  expect(readFileSync(actions.GITHUB_STEP_SUMMARY, 'utf8').match(/^### ❌ product-mock/gm)).toHaveLength(1);
  expect(readFileSync(path.join(host.cwd, 'out/summary.html'), 'utf8')).toMatch(
    /href="\.\/artifacts\/.*trace\.zip"[^]*\.litter/,
  );
  const [aside = ''] = readdirSync(path.join(host.cwd, 'out/previous'));
  expect(readFileSync(path.join(host.cwd, 'out/previous', aside, 'evidence.json'), 'utf8')).toBe('earlier');
  await host.expectNothingLeft();
});

test('plain Playwright runs a shard of a lane, reports each command as a step, and gets evidence from the reporter', async () => {
  const host = machine();
  const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const { dir, config } = smallPlatform({ testDir: 'specs' });
  const tests = `for (const n of [1, 2, 3, 4]) test('run ' + n, ({ orchestrator }) => orchestrator.createRun('one-task'));`;
  writeFiles(dir, { 'specs/a.spec.mjs': spec(tests) });
  const args = [
    'test',
    '--project=product-mock',
    '--shard=2/2',
    '--workers=2',
    '--no-deps',
    `--reporter=json,${compiledFile('scripts/report/reporter.js')}`,
  ];
  writeFiles(host.cwd, { 'evidence.json': 'earlier' });
  const env = {
    ...host.env,
    GITHUB_STEP_SUMMARY: '',
    PLATFORM_E2E_CONFIG: config,
    PLATFORM_E2E_OUT: host.cwd,
    PWTEST_CACHE_DIR: path.join(host.cwd, 'cache'),
  };
  const { stdout, stderr } = await execa(process.execPath, [cli, ...args], { cwd: ownFile(), env });

  const report = JSON.parse(stdout);
  expect(report.stats).toMatchObject({ expected: 2, unexpected: 0 });
  const attached = report.suites[0].specs
    .flatMap(
      (one: { tests: { results: { attachments: unknown[] }[] }[] }) => one.tests[0]?.results[0]?.attachments,
    )
    .map(({ body = '' }) => Buffer.from(body, 'base64').toString());
  // Two workers without the set-up project still install once.
  expect(attached.filter((text: string) => text.includes('install --global'))).toHaveLength(1);
  expect(attached).toContainEqual(expect.stringMatching(/run:create[^]*exited with 0[^]*"runDir"/));

  expect(stderr).toMatch(/6 teardown +passed[^]*PASSED 2 of 2 selected tests passed[^]*summary\.html/);
  const evidence = JSON.parse(readFileSync(path.join(host.cwd, 'evidence.json'), 'utf8'));
  expectValidEvidence(evidence);
  expect(evidence).toMatchObject({
    command: 'playwright',
    lane: 'product-mock',
    verdict: 'passed',
    partial: true,
  });
  expect(readFileSync(path.join(host.cwd, 'summary.html'), 'utf8')).toContain(
    'the install leaves nothing behind',
  );
  expect(readdirSync(path.join(host.cwd, 'previous'))).toHaveLength(1);
  await host.expectNothingLeft();
});
