import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ownFile } from '../../drivers/support/own-files.ts';
import { snapshotTree } from '../../drivers/support/snapshot.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { machine, platformCopy, statuses } from '../testing/cli.ts';

test('two lanes at once, one for each way of dispatch, do not meet and leave the machine as it was', async () => {
  const host = machine();
  const { dir, config } = platformCopy({ lanes: { direct: { dispatch: { via: 'acp' } } } });
  const checkout = await snapshotTree(dir);
  const run = (lane: string) =>
    host.cli(['run', '--json', '--config', config, '--lane', lane, '--', '--grep', 'chaos']);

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
  expect(readdirSync(path.join(host.cwd, 'e2e-results'))).toHaveLength(2);
  expect(await snapshotTree(dir)).toEqual(checkout);
  await host.expectNothingLeft();
});

test('the verdict needs no reporter, teardown runs after a failure, and earlier evidence is kept', async () => {
  const host = machine();
  const { dir, config } = platformCopy();
  const litter = `import fs from 'node:fs'; fs.writeFileSync(process.env.HOME + '/.litter', ''); process.exit(9)`;
  writeFiles(dir, { 'packages/orchestrator/cli.js': `#!/usr/bin/env node\n${litter}` });
  writeFiles(host.cwd, { 'out/evidence.json': 'earlier' });

  const { exitCode, stdout } = await host.cli([
    'run',
    '--json',
    '--config',
    config,
    '--out',
    'out',
    '--',
    '--reporter=dot',
    '--grep=replay',
  ]);
  expect([exitCode, statuses(JSON.parse(stdout))]).toMatchObject([
    1,
    { create: 'failed', teardown: 'failed' },
  ]);
  const [aside = ''] = readdirSync(path.join(host.cwd, 'out/previous'));
  expect(readFileSync(path.join(host.cwd, 'out/previous', aside, 'evidence.json'), 'utf8')).toBe('earlier');
  await host.expectNothingLeft();
});

test('plain Playwright runs a shard of a lane, and reports each command as a step', async () => {
  const host = machine();
  const cli = createRequire(import.meta.url).resolve('@playwright/test/cli');
  const args = [
    'test',
    '--project=product-mock',
    '--grep=replay|chaos|happy|approval:',
    '--shard=2/2',
    '--workers=2',
    '--no-deps',
    '--reporter=json',
  ];
  const env = { ...host.env, PLATFORM_E2E_OUT: host.cwd, PWTEST_CACHE_DIR: path.join(host.cwd, 'cache') };
  const { stdout } = await execa(process.execPath, [cli, ...args], { cwd: ownFile(), env });

  const report = JSON.parse(stdout);
  expect(report.stats).toMatchObject({ expected: 2, unexpected: 0 });
  const attached = report.suites[0].specs
    .flatMap(
      (spec: { tests: { results: { attachments: unknown[] }[] }[] }) =>
        spec.tests[0]?.results[0]?.attachments,
    )
    .map(({ body = '' }) => Buffer.from(body, 'base64').toString());
  // Two workers without the set-up project still install once.
  expect(attached.filter((text: string) => text.includes('install --global'))).toHaveLength(1);
  expect(attached).toContainEqual(expect.stringMatching(/run:create[^]*exited with 0[^]*"runDir"/));
  await host.expectNothingLeft();
});
