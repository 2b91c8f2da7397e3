import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { locateNpm } from '../../../drivers/install/npm/locate.ts';
import { commandFailure } from '../../../drivers/core/sandbox/command.ts';
import { freePort, LOOPBACK } from '../../../drivers/core/sandbox/loopback.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { startService } from '../../../drivers/core/sandbox/service.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { LIMIT_MS, measureCli, medians, ratio, seconds, type Cost, type Row } from './measure.ts';

const ENTRY = '@bench/p0';

/** Packages of five small files, each depending on the next two in a binary tree. */
async function writeWorkspace(sandbox: Sandbox, packages: number, blobMb = 0): Promise<string> {
  const root = sandbox.scratchPath('workspace');
  for (let index = 0; index < packages; index++) {
    const dir = path.join(root, 'packages', `p${index}`);
    const needs = [2 * index + 1, 2 * index + 2].filter((other) => other < packages);
    await mkdir(dir, { recursive: true });
    await writeJson(path.join(dir, 'package.json'), {
      name: `@bench/p${index}`,
      version: '1.0.0',
      dependencies: Object.fromEntries(needs.map((other) => [`@bench/p${other}`, '^1.0.0'])),
    });
    for (const name of ['index', 'a', 'b', 'c'])
      await writeFile(
        path.join(dir, `${name}.js`),
        `exports.${name} = '${randomBytes(1000).toString('hex')}';\n`,
      );
    if (blobMb) await writeFile(path.join(dir, 'blob'), randomBytes(blobMb * 1024 * 1024));
  }
  await writeJson(path.join(root, 'package.json'), { private: true, workspaces: ['packages/*'] });
  return root;
}

/** The best usual recipe, which proves nothing: start Verdaccio, publish all at once, install. */
async function baseline({ tempRoot }: Sandbox, workspace: string): Promise<number> {
  const sandbox = await Sandbox.create(tempRoot, { env: { npm_config_offline: 'false' } });
  const address = `${LOOPBACK}:${await freePort()}`;
  const config = path.join(sandbox.scratch, 'config.json');
  await writeJson(config, {
    storage: './storage',
    packages: { '**': { access: '$all', publish: '$all' } },
    web: { enable: false },
    log: { type: 'stderr', level: 'error' },
  });
  const verdaccio = path.join(createRequire(import.meta.url).resolve('verdaccio'), '../../bin/verdaccio');
  const npm = async (cwd: string, ...args: string[]): Promise<void> => {
    const flags = [
      `--registry=http://${address}/`,
      `--//${address}/:_authToken=none`,
      '--no-audit',
      '--no-fund',
    ];
    const result = await sandbox.exec([locateNpm().executable, ...args, ...flags], {
      cwd,
      timeoutMs: LIMIT_MS,
    });
    if (result.code !== 0) throw commandFailure('The baseline failed.', result);
  };
  return seconds(async () => {
    await using _registry = await startService(sandbox, {
      name: 'Verdaccio',
      argv: [process.execPath, verdaccio, '--config', config, '--listen', address],
      probe: () => fetch(`http://${address}/-/ping`).catch(() => undefined),
      startMs: LIMIT_MS,
      stopMs: LIMIT_MS,
    });
    await npm(workspace, 'publish', '--workspaces');
    await npm(sandbox.project, 'install', '--global', ENTRY);
  });
}

export async function benchInstall(sandbox: Sandbox): Promise<Row[]> {
  const install = (workspace: string, ...more: string[]): Promise<Cost> =>
    measureCli(
      sandbox,
      'install',
      `--workspace=${workspace}`,
      '--scope=@bench',
      `--package=${ENTRY}`,
      `--prefix=${sandbox.scratchPath('prefix')}`,
      ...more,
    );
  const [small, large] = [await writeWorkspace(sandbox, 30), await writeWorkspace(sandbox, 300)];
  const cache = `--cache=${sandbox.scratchPath('cache')}`;
  await install(small, cache);
  const time = await medians(5, {
    baseline: () => baseline(sandbox, small),
    cold: async () => (await install(small)).seconds,
    warm: async () => (await install(small, cache)).seconds,
    large: async () => (await install(large)).seconds,
  });
  const [light, heavy] = [
    await install(await writeWorkspace(sandbox, 5, 16)),
    await install(await writeWorkspace(sandbox, 30, 16)),
  ];
  return [
    ratio('install, 30 packages, cold / baseline', time.cold, time.baseline, 0.6),
    ratio('install, 30 packages, cached / baseline', time.warm, time.baseline, 0.2),
    ratio('install, 300 packages / 30', time.large, time.cold, 12),
    ratio('install, memory for 480 MB of tarballs / 80 MB', heavy.peakMb, light.peakMb, 1.5, 'MB'),
  ];
}
