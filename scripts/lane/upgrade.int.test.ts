import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { machine, platformCopy } from '../testing/cli.ts';
import { published, TOKEN } from '../testing/registry.ts';
import { NO_LOADER, only, runInProcess, smallPlatform, spec } from '../testing/small-lane.ts';

/** The reference platform as 0.9.0, which leaves a file that the new version's layout does not declare. */
function oldPlatform() {
  const { dir, config } = platformCopy();
  for (const name of ['orchestrator/package.json', 'orchestrator/cli.js', 'harness-cli/package.json']) {
    const file = path.join(dir, 'packages', name);
    const text = readFileSync(file, 'utf8').replace(
      /("version": "|log\(')1\.0\.0/,
      (_, lead) => `${lead}0.9.0`,
    );
    const litter = name.endsWith('.js') ? "(await import('node:fs')).writeFileSync('old.log', '');" : '';
    writeFileSync(file, text + litter);
  }
  return config;
}

const SPECS = {
  'specs/a.spec.mjs': spec(`
    test('two versions', async ({ previous, cli, orchestrator }) => {
      expect(await previous.cli.text('orchestrator', ['--version'])).toContain('0.9.0');
      expect(await cli.text('orchestrator', ['--version'])).toContain('1.0.0');
      const old = await previous.orchestrator.createRun('approval');
      await previous.agent.dispatch(old, { transcript: 'greets' });
      const run = await previous.handOver(old);
      await orchestrator.approve(run);
      await orchestrator.iterate(run);
      await expect(run).toHaveOutput({ greeting: previous.agent.answers[0], approved: true });
      await expect(run).toHaveKeptHistory();
    });
    test('two versions, of which the old one fails', async ({ previous }) => {
      await previous.orchestrator.adoptRun('absent');
    });`),
};

test("a user's test holds a folder's version beside the new one, and the reports name it", async () => {
  const host = machine();
  await host.cli(['pack', '--config', oldPlatform(), '--out', 'old version']);
  const { dir, config } = smallPlatform({ testDir: 'specs' });
  writeFiles(dir, SPECS);
  const flags = ['--json', '--out', 'out', '--config', config, '--upgrade-from', 'old version'];
  const { stdout, stderr } = await host.cli(['run', ...flags, ...only('two versions')], NO_LOADER);

  const { tests, failures, stages } = JSON.parse(stdout);
  expect(failures).toMatchObject([
    {
      check: 'create.run',
      message: expect.stringMatching(/^In the old version: The platform should have the run "absent"/),
      reproduce: expect.stringMatching(/--upgrade-from .old version/),
    },
  ]);
  expect(tests).toMatchObject([{ status: 'passed' }, { status: 'failed' }]);
  expect(stages[0].upgradeFrom.packages[0]).toEqual({
    name: '@e2e-reference/orchestrator',
    version: '0.9.0',
  });
  expect(stages[0].packages.map(({ version }: { version: string }) => version)).not.toContain('0.9.0');
  // Only the old version ran the agent.
  expect(stages[2].checks).toContainEqual({ id: 'dispatch.agent', status: 'not-run', runs: 0 });
  const reports = ['summary.html', 'junit.xml'].map((name) =>
    readFileSync(path.join(host.cwd, 'out', name), 'utf8'),
  );
  for (const report of [stderr, ...reports])
    expect(report).toMatch(/(old version was |upgradeFrom" value=")0\.9\.0/);
  await host.expectNothingLeft();
});

test('a version comes from the routed registry, and one that it lacks blocks the lane', async () => {
  const { registry, env } = await published(oldPlatform());
  const install = { mode: 'tarball', routed: { registry: registry.url } };
  const { dir, config } = smallPlatform({ testDir: 'specs', install, upgradeFrom: 'latest' });
  writeFiles(dir, SPECS);
  const run = (...flags: string[]) =>
    machine().cli(['run', '--json', '--config', config, ...flags, ...only('two versions$')], {
      ...NO_LOADER,
      ...env,
    });

  const found = await run();
  expect(JSON.parse(found.stdout)).toMatchObject({ verdict: 'passed', failures: [] });
  expect(found.stderr).toContain('the old version was 0.9.0');
  expect(found.all).not.toContain(TOKEN);
  expect(await run('--upgrade-from', '0.1.0')).toMatchObject({
    exitCode: 3,
    stderr: expect.stringContaining('The old version, 0.1.0, was not installed.'),
  });
});

test.each([
  [['0.9.0'], /names no registry[^]*install\.routed\.registry/],
  [['^0.9'], /\^0\.9: it is not a folder[^]*an exact version/],
  [['.', '--lane', 'cluster'], /is for a lane that installs/],
])('--upgrade-from %j is refused', async (args, message) => {
  await expect(runInProcess(['--demo', '--upgrade-from', ...args])).rejects.toThrow(message);
});

test("a folder without the platform's tarballs is refused", async () => {
  const folder = tempDir();
  const run = () => runInProcess(['--demo', '--upgrade-from', folder]);
  await expect(run()).rejects.toThrow(/there is no \.tgz file/);
  const { config } = platformCopy({
    packages: ['@e2e-reference/journal'],
    stages: ['install', 'teardown'],
    cluster: undefined,
  });
  await machine().cli(['pack', '--config', config, '--out', folder]);
  await expect(run()).rejects.toThrow(/has none of the entry packages[^]*It has @e2e-reference\/journal/);
});
