import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { listTree } from '../../../drivers/core/files.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll, monorepo, type PackageSpec } from '../../../drivers/testing/monorepo.ts';
import { machine } from '../../testing/cli.ts';
import { acme, PASSED, runInstall } from '../../testing/install.ts';

async function cachedWorkspace(more: PackageSpec = {}) {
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
  const flags = acme(workspace, '--mode', 'tarball', '--registry', decoy.url, '--cache', cache);
  const entries = () => readdirSync(path.join(cache, 'installs-v1')).filter((name) => name !== '.gitignore');
  return { decoy, workspace, cache, flags, entries };
}

test('runs share a cache at once, and a later one needs no registry and works on its own', async () => {
  const { decoy, workspace, flags, entries } = await cachedWorkspace();
  const together = [machine(), machine()].map((host) => runInstall(flags, { host }));
  expect(await Promise.all(together)).toMatchObject([PASSED, PASSED]);
  expect(entries()).toHaveLength(1);
  decoy.requests.length = 0;

  const warm = await runInstall(flags);
  expect([warm, decoy.requests]).toMatchObject([
    { ...PASSED, cache: 'hit', packages: [{ dirty: false }, { dirty: false }] },
    [],
  ]);
  rmSync(workspace, { recursive: true });
  const bin = path.join(os.prefixLayout(warm.prefix).bin, os.binFileName('a'));
  expect((await execa(bin)).stdout).toBe('@acme/b third');
});

test('a damaged entry is made again, and a changed source is installed anew', async () => {
  const { workspace, cache, flags, entries } = await cachedWorkspace();
  await runInstall(flags);
  const third = (await listTree(cache)).find((entry) => entry.path.endsWith('third/index.js'));
  appendFileSync(path.join(cache, third?.path ?? ''), '// rot');
  const repaired = await runInstall(flags);
  expect(repaired).toMatchObject({
    ...PASSED,
    cache: 'miss',
    warnings: [expect.stringContaining('was damaged')],
  });
  expect(repaired.read('@acme/a/node_modules/third/index.js')).not.toContain('rot');
  expect(await runInstall(flags)).toMatchObject({ ...PASSED, cache: 'hit' });

  const commit = commitAll(writeFiles(workspace, { 'packages/b/index.js': 'module.exports = "@acme/B";\n' }));
  const changed = await runInstall([...flags, '--mode', 'verdaccio']);
  expect(changed).toMatchObject({ ...PASSED, cache: 'miss', packages: [{ commit }, { commit }] });
  expect([changed.read('@acme/a/node_modules/@acme/b/index.js'), entries().length]).toEqual([
    expect.stringContaining('@acme/B'),
    2,
  ]);
});

test('an install that failed its proof is not kept', async () => {
  const { flags, entries } = await cachedWorkspace({
    scripts: { postinstall: `node -e "fs.rmSync('index.js')"` },
  });
  expect([await runInstall(flags), entries()]).toMatchObject([{ failure: { check: 'install.files' } }, []]);
});

test('a cache path that is a file is a usage error', async () => {
  const file = path.join(writeFiles(tempDir(), { file: '' }), 'file');
  expect(await runInstall(acme(monorepo({ a: {} }), '--cache', file))).toMatchObject({
    exitCode: 2,
    output: expect.stringContaining('cannot be used'),
  });
});
