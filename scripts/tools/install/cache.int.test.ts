import { appendFileSync, existsSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { listTree } from '../../../drivers/core/files.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll, monorepo, type PackageSpec } from '../../../drivers/testing/monorepo.ts';
import { acme, NPMS, PASSED, runInstall } from '../../testing/install.ts';

async function scene(more: PackageSpec = {}) {
  const decoy = await decoyRegistry();
  decoy.publish('third');
  const contents = { 'cli.js': '#!/usr/bin/env node\nconsole.log(require("@acme/b"), require("third"))' };
  const workspace = monorepo({
    a: { bin: 'cli.js', dependencies: { '@acme/b': '1', third: '1' }, contents, ...more },
    b: {},
  });
  commitAll(workspace);
  // Inside the checkout, where people put it.
  const cache = path.join(workspace, '.e2e cache');
  const install = (flags: string[] = [], env = {}) =>
    runInstall(acme(workspace, '--mode', 'tarball', '--registry', decoy.url, '--cache', cache, ...flags), {
      env,
    });
  const inCache = async (ending: string) =>
    path.join(cache, (await listTree(cache)).find((entry) => entry.path.endsWith(ending))?.path ?? '?');
  const entries = () => readdirSync(path.join(cache, 'installs-v1')).filter((name) => name !== '.gitignore');
  return { decoy, workspace, install, inCache, entries };
}

test('runs share a cache at once, and a later one needs no registry and works on its own', async () => {
  const { decoy, workspace, install, entries } = await scene();
  expect(await Promise.all([install(), install(), install()])).toMatchObject([PASSED, PASSED, PASSED]);
  expect(entries()).toHaveLength(1);
  decoy.requests.length = 0;

  const warm = await install();
  expect([warm, decoy.requests]).toMatchObject([
    { ...PASSED, cache: 'hit', packages: [{ dirty: false }, { dirty: false }] },
    [],
  ]);
  rmSync(workspace, { recursive: true });
  const bin = path.join(os.prefixLayout(warm.prefix).bin, os.binFileName('a'));
  expect((await execa(bin)).stdout).toBe('@acme/b third');
});

test('a changed byte, commit, setting or npm is a miss, and old entries go', async () => {
  const { workspace, install, entries } = await scene();
  await install();
  writeFiles(workspace, { 'packages/b/index.js': 'module.exports = "@acme/B";\n' });
  const changed = await install();
  expect([changed.cache, changed.read('@acme/b/index.js')]).toEqual([
    'miss',
    expect.stringContaining('@acme/B'),
  ]);
  const commit = commitAll(workspace);
  expect(await install()).toMatchObject({ cache: 'miss', packages: [{ commit }, { commit }] });
  expect(await install(['--ignore-scripts'])).toMatchObject({ cache: 'miss' });
  expect(await install([], NPMS['npm 10']())).toMatchObject({ cache: 'miss' });
  expect(await install(['--mode', 'verdaccio'])).toMatchObject({ cache: 'miss' });
  expect(entries()).toHaveLength(5);
});

test('a damaged entry is made again', async () => {
  const { install, inCache } = await scene();
  await install();
  const damages = [
    async () => appendFileSync(await inCache('third/index.js'), '// rot'),
    async () => rmSync(await inCache('b/index.js')),
    async () => truncateSync(await inCache('/index'), 200),
  ];
  for (const damage of damages) {
    await damage();
    const result = await install();
    expect(result).toMatchObject({
      ...PASSED,
      cache: 'miss',
      warnings: [expect.stringContaining('was damaged')],
    });
    expect(result.read('@acme/a/node_modules/third/index.js')).not.toContain('rot');
  }
  writeFiles(path.dirname(await inCache('third/index.js')), { 'planted.js': '' });
  const result = await install();
  expect([result.cache, existsSync(result.inModules('@acme/a/node_modules/third/planted.js'))]).toEqual([
    'hit',
    false,
  ]);
});

test.each([
  [
    'that knows its own path',
    `fs.writeFileSync('home.txt', process.cwd())`,
    { ...PASSED, warnings: [expect.stringContaining('holds the path of this prefix')] },
  ],
  ['that failed its proof', `fs.rmSync('index.js')`, { verdict: 'failed' }],
])('an install %s is not kept', async (_, script, expected) => {
  const { install, entries } = await scene({ scripts: { postinstall: `node -e "${script}"` } });
  expect([await install(), entries()]).toMatchObject([expected, []]);
});

test('a cache path that is a file is a usage error', async () => {
  const file = path.join(writeFiles(tempDir(), { file: '' }), 'file');
  expect(await runInstall(acme(monorepo({ a: {} }), '--cache', file))).toMatchObject({
    exitCode: 2,
    output: expect.stringContaining('cannot be used'),
  });
});
