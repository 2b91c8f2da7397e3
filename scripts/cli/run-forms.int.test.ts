// Stages 2 to 6 after each form of install. The default form has the whole lane to itself in `npm test`.
import { expect, test } from 'vitest';
import { DEFAULT_LANE } from '../../drivers/config/resolve.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { commitAll } from '../../drivers/testing/monorepo.ts';
import { planRun } from '../lane/plan.ts';
import { platformCopy } from '../testing/cli.ts';
import { inProcessMachine } from '../testing/in-process.ts';
import { published } from '../testing/registry.ts';

/** With one UI, since each UI is installed in the same way. */
const SMALL = { consoleWeb: undefined, cluster: undefined };

async function expectLanePasses(mode: string, args: string[], env = {}) {
  const host = inProcessMachine();
  const { stdout } = await host.cli(['run', '--json', ...args, '--', '--grep=happy path'], env);
  const held = { checks: expect.arrayContaining([expect.objectContaining({ status: 'passed' })]) };
  expect(JSON.parse(stdout)).toMatchObject({
    failures: [],
    verdict: 'passed',
    stages: [{ mode, status: 'passed' }, held, held, held, held, held],
  });
  await host.expectNothingLeft();
}

test('the installer form', () =>
  expectLanePasses('installer', ['--config', platformCopy(SMALL).config, '--mode', 'installer']));

test('the routed form', async () => {
  const { config, env } = await published(platformCopy(SMALL).config, { settings: SMALL });
  await expectLanePasses('routed', ['--config', config], env);
});

test('the tarball form, from a folder that was packed once, until the checkout moves on', async () => {
  const { dir, config } = platformCopy(SMALL);
  commitAll(dir);
  const out = tempDir();
  await inProcessMachine().cli(['pack', '--config', config, '--out', out]);
  const args = ['--config', config, '--mode', 'tarball', '--tarballs', out];
  await expectLanePasses('tarball', args);

  // The install tests show that tarballs from another commit than this one fail.
  const commit = commitAll(writeFiles(dir, { 'packages/sdk/new.js': '' }));
  const plan = await planRun({ config, lane: DEFAULT_LANE, mode: 'tarball', tarballs: out }, []);
  expect(plan.config.install.commit).toBe(commit);
});
