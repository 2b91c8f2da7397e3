import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../drivers/testing/files.ts';
import { commitAll } from '../../drivers/testing/monorepo.ts';
import { machine, platformCopy } from '../testing/cli.ts';
import { realRegistry, TOKEN } from '../testing/registry.ts';
import { NO_LOADER, smallPlatform, spec } from '../testing/small-lane.ts';

test('a golden from a release that npm published names the commit of that release', async () => {
  const source = platformCopy();
  const commit = commitAll(source.dir);
  const registry = await realRegistry();
  // Only this flag outranks the packages' own publishConfig.
  const route = `--@e2e-reference:registry=${registry.url}`;
  expect(await registry.npm(['publish', '--workspaces', route], source.dir)).toMatchObject({ code: 0 });
  const { dir, config } = smallPlatform({
    workspace: undefined,
    testDir: 'specs',
    goldens: { dir: 'captured' },
    install: { mode: 'routed', routed: { registry: registry.url } },
  });
  writeFiles(dir, {
    'specs/a.spec.mjs': spec(`test('captures', async ({ orchestrator }) =>
      expect(await orchestrator.createRun('one-task')).toMatchGolden('created'));`),
  });

  // The install has a worker of its own here, so the commit has to get from there to the test's.
  const env = { ...NO_LOADER, ARTIFACT_REGISTRY_TOKEN: TOKEN, CI: undefined };
  const { exitCode, all } = await machine().cli(['run', '--config', config, '--', '--update-snapshots'], env);
  expect(exitCode, all).toBe(0);
  expect(JSON.parse(readFileSync(path.join(dir, 'captured/manifest.json'), 'utf8'))).toMatchObject({
    goldens: { created: { commit, dirty: false } },
  });
});
