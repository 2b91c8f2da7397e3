// Workspaces whose packages are no whole scope, with a decoy as the remote registry.
import { expect, test } from 'vitest';
import { freePort } from '../../../drivers/core/sandbox/loopback.ts';
import { bearer } from '../../../drivers/install/registry/guarded.ts';
import { decoyRegistry, makeTarball } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll, monorepo } from '../../../drivers/testing/monorepo.ts';
import { acme, failedAt, PASSED, runInstall } from '../../testing/install.ts';

const REMOTE = { contents: { 'index.js': 'module.exports = "remote";' } };
const needing = (dependencies: object) =>
  monorepo({ app: { name: 'app', dependencies }, ms: { name: 'ms' }, b: {} });
const app = (workspace: string, ...more: string[]) => ['--workspace', workspace, '--package', 'app', ...more];

test.each([
  ['verdaccio', 'app/node_modules/'],
  ['tarball', ''],
])(
  "%s: siblings come from the source, and all else by the user's registries and token",
  async (mode, inside) => {
    const [remote, scoped] = [await decoyRegistry({ refuse: bearer('a-token') }), await decoyRegistry()];
    remote.publish('ms', { version: '1.5.0', ...REMOTE });
    remote.publish('third', { dependencies: { ms: '^1.0.0' } });
    for (const name of ['b', 'elsewhere']) scoped.publish(`@acme/${name}`, REMOTE);
    const npmrc = `@acme:registry=${scoped.url}\n${remote.url.replace('http:', '')}:_authToken=a-token\n`;
    const workspace = needing({ ms: '^1.0.0', third: '1', '@acme/b': '1', '@acme/elsewhere': '1' });
    writeFiles(workspace, { '.npmrc': npmrc });

    const result = await runInstall(app(workspace, '--mode', mode, '--registry', remote.url));
    expect(result).toMatchObject({
      ...PASSED,
      packages: [{ name: 'ms' }, { name: '@acme/b' }, { name: 'app' }],
    });
    expect(result.read(`${inside}ms/index.js`)).toContain('@acme/ms');
    expect(result.read('app/node_modules/@acme/elsewhere/index.js')).toContain('remote');
    expect([...remote.requests, ...scoped.requests].filter((path) => !/third|elsewhere/.test(path))).toEqual(
      [],
    );
  },
);

test.each(['verdaccio', 'tarball'])(
  '%s: a third party gets the older release that it needs, and that is told',
  async (mode) => {
    const remote = await decoyRegistry();
    remote.publish('ms', { version: '0.7.0', ...REMOTE });
    remote.publish('third', { dependencies: { ms: '>=0.6.0 <1' } });
    const result = await runInstall(
      app(needing({ ms: '^1.0.0', third: '1' }), '--mode', mode, '--registry', remote.url),
    );
    expect(result).toMatchObject({
      ...PASSED,
      warnings: expect.arrayContaining([
        expect.stringMatching(/^ms@0\.7\.0 under app.* is a published release/),
      ]),
    });
  },
);

test('a sealed scope lets through only what is listed as external', async () => {
  const remote = await decoyRegistry();
  remote.publish('@acme/listed', { dependencies: { '@acme/unlisted': '1' } });
  remote.publish('@acme/unlisted');
  const flags = acme(
    monorepo({ a: { dependencies: { '@acme/listed': '1' } } }),
    '--registry',
    remote.url,
    '--mode=tarball',
  );
  expect(await runInstall([...flags, '--external', '@acme/listed'])).toMatchObject(
    failedAt('install.npm', /@acme\/unlisted@1 is in scope/),
  );
  expect(remote.requests).not.toContain('/@acme/unlisted');
  expect(await runInstall([...flags, '--external', '@acme/listed', '@acme/unlisted'])).toMatchObject(PASSED);
});

test('a registry that is down blocks the install by its own name', async () => {
  const host = `127.0.0.1:${await freePort()}`;
  expect(
    await runInstall(app(needing({ third: '1' }), '--mode=tarball', `--registry=http://${host}/`)),
  ).toMatchObject({
    exitCode: 3,
    failure: { message: expect.stringContaining(`${host} gave no answer (ECONNREFUSED)`) },
  });
});

test('a sibling that only another entry package declares fails, or in the tarball form is warned of', async () => {
  const a = {
    bin: 'cli.js',
    contents: { 'cli.js': '#!/usr/bin/env node\nconsole.log(require("@acme/c"));' },
  };
  const flags = acme(monorepo({ a, b: { dependencies: { '@acme/c': '1' } }, c: {} }), '@acme/b');
  expect(await runInstall(flags)).toMatchObject(failedAt('install.bins', /Cannot find module '@acme\/c'/));
  expect((await runInstall([...flags, '--mode=tarball'])).warnings).toEqual([
    expect.stringMatching(/load @acme\/c, so it would hide an undeclared dependency/),
  ]);
});

test('a tarball from elsewhere is not said to be from this commit', async () => {
  const workspace = monorepo({ a: { dependencies: { '@acme/b': '1' } } });
  const commit = commitAll(workspace);
  const tarballs = writeFiles(tempDir(), { 'theirs.tgz': makeTarball('@acme/b') });
  const result = await runInstall(acme(workspace, '--tarballs', tarballs, '--mode=tarball'));
  expect(result.packages).toMatchObject([{ commit: null, from: 'theirs.tgz' }, { commit }]);
  expect(result.output).toContain(`commit ${commit.slice(0, 9)}, except @acme/b from theirs.tgz (no commit)`);
});
