// Each way in which a scope can come from a remote registry, with a decoy as that registry.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { monorepo, packageFiles, type PackageSpec } from '../../../drivers/testing/monorepo.ts';
import { inProcessMachine } from '../../testing/in-process.ts';
import { isNpm12Here } from '../../testing/npm.ts';
import { acme, failedAt, PASSED, runInstall } from '../../testing/install.ts';

const FOREIGN = { contents: { 'index.js': 'module.exports = "foreign";' } };
const REFUSED = failedAt('install.npm', /npm refuses/);
const needsB = { dependencies: { '@acme/b': '^1.0.0' } };

function lockOn(name: string, b: object) {
  const packages = { '': { name, version: '1.0.0', ...needsB }, 'node_modules/@acme/b': b };
  return {
    ...needsB,
    contents: { 'npm-shrinkwrap.json': { name, version: '1.0.0', lockfileVersion: 3, packages } },
  };
}

function bundling(b: PackageSpec) {
  const files = Object.entries(packageFiles('@acme/b', b)).map(([file, text]) => [
    `node_modules/@acme/b/${file}`,
    text,
  ]);
  return { ...needsB, bundleDependencies: ['@acme/b'], contents: Object.fromEntries(files) };
}

async function withDecoy() {
  const decoy = await decoyRegistry();
  const remoteB = decoy.publish('@acme/b', FOREIGN);
  const install = (packages: Record<string, PackageSpec>, ...more: string[]) =>
    runInstall(acme(monorepo({ b: {}, ...packages }), '--registry', decoy.url, ...more));
  return { decoy, remoteB, install };
}

test.each(['verdaccio', 'tarball'])(
  '%s: no npmrc, variable or warm cache reroutes the scope, and an alias stays local',
  async (mode) => {
    const { decoy } = await withDecoy();
    decoy.publish('third');
    const host = inProcessMachine();
    const npmrc = `registry=${decoy.url}\n@acme:registry=${decoy.url}\n`;
    const a = {
      dependencies: {
        '@acme/b': '^1.0.0',
        third: '1',
        foo: 'npm:@acme/b@1',
      },
    };
    const workspace = monorepo({ a, b: {} }, { '.npmrc': npmrc });
    for (const dir of [host.home, host.cwd]) writeFiles(dir, { '.npmrc': npmrc });
    const env = {
      'npm_config_@acme:registry': decoy.url,
      npm_config_registry: decoy.url,
      npm_config_userconfig: path.join(writeFiles(tempDir(), { npmrc }), 'npmrc'),
      npm_config_cache: path.join(host.home, '.npm'),
      npm_config_prefer_offline: 'true',
    };
    await execa('npm', ['cache', 'add', '@acme/b'], { env, cwd: host.cwd });
    expect(decoy.scoped()).not.toEqual([]);
    decoy.requests.length = 0;

    const result = await runInstall(acme(workspace, '--mode', mode), { host, env });
    expect(result).toMatchObject(PASSED);
    expect([decoy.scoped(), decoy.requests]).toEqual([[], expect.arrayContaining(['/third'])]);
    const b = mode === 'tarball' ? 'foo' : '@acme/a/node_modules/foo';
    expect(result.read(`${b}/index.js`)).toContain('@acme/b');
  },
);

test("a third party's alias at an in-scope path and its bundled copy fail, though nothing was asked of the remote", async () => {
  const { decoy, install } = await withDecoy();
  decoy.publish('other');
  decoy.publish('aliases', { dependencies: { '@acme/b': 'npm:other@1' } });
  decoy.publish('bundles', bundling(FOREIGN));
  const result = await install({ a: { dependencies: { aliases: '1', bundles: '1' } } });
  const bundled = /@acme\/b@1\.0\.0 under @acme\/a > bundles .*bundled in bundles/;
  if (await isNpm12Here()) {
    expect(result).toMatchObject(REFUSED);
    expect(await install({ a: { dependencies: { bundles: '1' } } })).toMatchObject(
      failedAt('install.stamp', bundled),
    );
  } else {
    expect(result).toMatchObject(
      failedAt('install.stamp', /other@1\.0\.0 as @acme\/b .*through an alias in aliases/),
    );
    expect(result.failure.seen).toMatch(bundled);
  }
  expect([decoy.scoped(), existsSync(result.prefix)]).toEqual([[], false]);
});

test("a third party's URL dependency fails, under any folder name", async () => {
  const { decoy, remoteB, install } = await withDecoy();
  decoy.publish('third', { dependencies: { foo: remoteB.resolved } });
  expect(await install({ a: { dependencies: { third: '1' } } }, '--mode', 'tarball')).toMatchObject(
    (await isNpm12Here())
      ? REFUSED
      : failedAt('install.stamp', /@acme\/b@1\.0\.0 as foo .*as a URL dependency of third/),
  );
});

test('a shrinkwrap that resolves to the remote fails, unless npm ignores it', async () => {
  const { remoteB, install } = await withDecoy();
  expect(await install({ a: lockOn('@acme/a', remoteB) })).toMatchObject(
    (await isNpm12Here())
      ? PASSED
      : failedAt('install.stamp', /@acme\/b@1\.0\.0 .*no stamp.*through the shrinkwrap of @acme\/a/),
  );
});

test('a remote copy with the right stamp and bytes is caught by the logs', async ({ skip }) => {
  skip(await isNpm12Here(), 'npm 12 ignores the shrinkwrap that lets it in');
  const { decoy } = await withDecoy();
  const workspace = monorepo({ a: { dependencies: { '@acme/b': '1', third: '1' } }, b: {} });
  decoy.publish('third');
  const out = tempDir();
  await inProcessMachine().cli(['pack', '--out', out, ...acme(workspace)]);
  const twin = decoy.publish('@acme/b', {}, { bytes: readFileSync(path.join(out, 'acme+b-1.0.0.tgz')) });
  decoy.publish('third', lockOn('third', twin));
  expect(await runInstall(acme(workspace, '--registry', decoy.url))).toMatchObject(
    failedAt(
      'install.origin',
      /@acme\/b was asked of http.*, not of loopback Verdaccio.*shrinkwrap of third/,
    ),
  );
});

test('a stale bundled sibling fails, and a true one passes', async () => {
  const { install } = await withDecoy();
  expect(await install({ a: bundling(FOREIGN) }, '--mode', 'tarball')).toMatchObject(
    failedAt('install.files', /@acme\/b@1\.0\.0 under @acme\/a, bundled in @acme\/a, has another index\.js/),
  );
  expect(await install({ a: bundling({}) }, '--mode', 'tarball')).toMatchObject(PASSED);
});

test.each(['verdaccio', 'tarball'])('%s: what was not packed is not taken from the remote', async (mode) => {
  const { decoy, install } = await withDecoy();
  decoy.publish('third', needsB);
  expect(await install({ a: { dependencies: { third: '1' } } }, '--mode', mode)).toMatchObject(
    failedAt('install.npm', /@acme\/b.* is in scope, but .*not among the packed packages/),
  );
  expect(decoy.scoped()).toEqual([]);
});

test('an optional sibling that npm drops fails, unless it is for another OS', async () => {
  const { install } = await withDecoy();
  const a = { optionalDependencies: { '@acme/b': '1', '@acme/other-os': '1' } };
  const result = await install({ a, b: { scripts: { install: 'exit 1' } }, 'other-os': { os: ['aix'] } });
  expect(result).toMatchObject(
    failedAt('install.complete', /@acme\/b is not installed, though @acme\/a depends on it/),
  );
  expect(JSON.stringify(result.failures)).not.toContain('other-os');
});
