import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { bearer } from '../../../drivers/install/registry/guarded.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll, monorepo } from '../../../drivers/testing/monorepo.ts';
import { machine, platformCopy } from '../../testing/cli.ts';
import { failedAt, PASSED, runInstall } from '../../testing/install.ts';
import { isNpm12Here } from '../../testing/npm.ts';
import { published, realRegistry, TOKEN } from '../../testing/registry.ts';

/** A registry whose answers a test can bend, with a platform of two empty packages and a config routed to it. */
async function bendable(routed: object = {}, options: Parameters<typeof decoyRegistry>[0] = {}) {
  const registry = await decoyRegistry(options);
  for (const name of ['a', 'b']) registry.publish(`@acme/${name}`);
  const { config } = platformCopy({
    scopes: ['@acme'],
    packages: ['@acme/a'],
    observer: { package: '@acme/a', command: ['a'] },
    consoleWeb: undefined,
    cluster: undefined,
    install: { mode: 'routed', routed: { registry: registry.url, tokenEnv: 'MY_TOKEN', ...routed } },
  });
  return {
    registry,
    config,
    install: (...flags: string[]) => runInstall(['--config', config, ...flags], { env: { MY_TOKEN: TOKEN } }),
  };
}

test('the release comes only from the guarded registry, and is recorded', async () => {
  const source = platformCopy();
  const commit = commitAll(source.dir);
  const decoy = await decoyRegistry();
  const { config, env, packages, registry } = await published(source.config, {
    install: { registry: decoy.url },
  });
  // The user's own npmrc must not get a say.
  const npmrc = `@e2e-reference:registry=${decoy.url}\n${registry.url.replace('http:', '')}:_authToken=stale-token\n`;
  const userconfig = path.join(writeFiles(tempDir(), { npmrc }), 'npmrc');
  const result = await runInstall(['--config', config, '--commit', commit], {
    env: { ...env, npm_config_userconfig: userconfig },
  });

  expect(result).toMatchObject({
    ...PASSED,
    mode: 'routed',
    origin: { url: registry.url, logs: ['npm', 'origin'] },
  });
  expect(new Set(result.packages)).toEqual(
    new Set(packages.map(({ name, version, integrity }) => ({ name, version, integrity }))),
  );
  expect(result.checks).toContainEqual(
    expect.objectContaining({
      id: 'install.pack',
      status: 'not-applicable',
      reason: expect.stringContaining('routed'),
    }),
  );
  expect(readFileSync(registry.requestLog, 'utf8')).toContain(
    'GET /PROJECT/REPO/@e2e-reference/sdk/-/sdk-1.0.0.tgz 307',
  );
  expect(decoy.requests).toEqual([]);
  expect((await fetch(`${registry.url}@e2e-reference%2fsdk`)).status).toBe(401);
});

test("a real npm publish leaves the commit in the registry's metadata, where it is found", async () => {
  const workspace = monorepo({ a: { version: '1.0.0+build.7', dependencies: { '@acme/b': '1' } }, b: {} });
  const commit = commitAll(workspace);
  const registry = await realRegistry();
  expect(await registry.npm(['publish', '--workspaces'], workspace)).toMatchObject({ code: 0 });
  const { install } = await bendable({ registry: registry.url });

  const result = await install('--commit', commit);
  expect(result).toMatchObject({ ...PASSED, commit });
  expect(result.read('@acme/a/package.json')).not.toContain('gitHead');
  expect(await install('--commit', 'abcdef0')).toMatchObject(
    failedAt('install.stamp', new RegExp(`is from commit ${commit.slice(0, 9)}, but abcdef0`)),
  );
});

test('no token blocks; a refusal of metadata or of a tarball is an auth failure; nothing falls back', async () => {
  const decoy = await decoyRegistry();
  for (const name of ['a', 'b']) decoy.publish(`@acme/${name}`);
  let refuse: (url: string) => number | undefined = () => undefined;
  const { registry, config } = await bendable(
    { tokenEnv: undefined },
    {
      refuse: (request) => bearer(TOKEN)(request) ?? refuse(request.url ?? ''),
    },
  );
  registry.publish('@acme/a', { dependencies: { '@acme/b': '1' } });
  const install = (token?: string) =>
    runInstall(['--config', config, '--registry', decoy.url], { env: { ARTIFACT_REGISTRY_TOKEN: token } });
  const refused = (message: RegExp) => ({
    exitCode: 1,
    failure: { class: 'auth-expired', message: expect.stringMatching(message) },
  });

  for (const unset of [undefined, ' '])
    expect(await install(unset)).toMatchObject({
      exitCode: 3,
      verdict: 'blocked',
      output: expect.stringContaining('ARTIFACT_REGISTRY_TOKEN is not set'),
    });
  expect(registry.requests).toEqual([]);
  expect(await install('expired-token')).toMatchObject(refused(/HTTP 401 for @acme\/a /));
  refuse = () => 403;
  expect(await install(TOKEN)).toMatchObject(refused(/HTTP 403 for @acme\/a /));
  for (const status of [401, 403]) {
    refuse = (url) => (url.endsWith('b-1.0.0.tgz') ? status : undefined);
    expect(await install(TOKEN)).toMatchObject(refused(new RegExp(`HTTP ${status} for .*b-1\\.0\\.0\\.tgz`)));
  }
  expect(decoy.requests).toEqual([]);
});

test('a download may be redirected to storage, but metadata may not point elsewhere', async () => {
  const { registry, install } = await bendable({ version: '1.0.0' });
  const storage = await decoyRegistry();
  const file = '/@acme/a/-/a-1.0.0.tgz';
  storage.bodies.set('/blob', registry.bodies.get(file) ?? '');
  registry.redirects.set(file, `${storage.url}blob?signature=private`);
  const result = await install();
  expect(result).toMatchObject({ ...PASSED, release: '1.0.0', origin: { logs: ['npm'] } });

  const bytes = registry.bodies.get(file) as Buffer;
  storage.bodies.set(file, bytes);
  registry.publish('@acme/a', {}, { at: storage.url, bytes });
  expect(await install()).toMatchObject(
    (await isNpm12Here())
      ? failedAt('install.npm', /npm refuses @acme\/a@http:.* not on its package's registry/)
      : failedAt('install.origin', /@acme\/a was asked of http:.*, not of http:/),
  );
});

test('an optional package that is refused or unpublished fails, and one for another OS does not', async () => {
  let refused = '';
  const { registry, install } = await bendable(
    {},
    { refuse: ({ url = '' }) => (refused && url.includes(refused) ? 403 : undefined) },
  );
  registry.publish('@acme/other-os', { os: ['aix'] });
  registry.publish('@acme/a', { optionalDependencies: { '@acme/other-os': '1', '@acme/b': '1' } });
  expect(await install()).toMatchObject(PASSED);
  refused = 'b-1.0.0.tgz';
  expect(await install()).toMatchObject({ failure: { class: 'auth-expired' } });
  refused = '';
  registry.bodies.delete('/@acme/b');
  expect(await install()).toMatchObject(failedAt('install.complete', /@acme\/b is not installed/));
});

test('an unknown version, another commit and a silent request log each fail by name', async () => {
  expect(await (await bendable({ version: 'canary' })).install()).toMatchObject(
    failedAt('install.npm', /No matching version found for @acme\/a@canary/),
  );
  const requestLog = path.join(
    writeFiles(tempDir(), { log: 'GET /@acme%2fa\nGET /@acme/a/-/a-1.0.0.tgz\n' }),
    'log',
  );
  const { install } = await bendable({ requestLog });
  expect(await install('--commit', 'abcdef0')).toMatchObject(
    failedAt('install.stamp', /@acme\/a@1\.0\.0 names no commit/),
  );
  expect(await install()).toMatchObject(
    failedAt('install.origin', /npm's log names \/@acme\/a.*the request log .* does not/),
  );
});

test('a script that prints the token does not get it into the output', async () => {
  const { registry, config } = await bendable();
  const postinstall = `node -e "console.log('got', process.env.PLATFORM_E2E_REGISTRY_TOKEN); process.exit(1)"`;
  registry.publish('@acme/a', { scripts: { postinstall } });
  const { output } = await runInstall(['--config', config], { host: machine(), env: { MY_TOKEN: TOKEN } });
  expect(output).toContain('got ***');
  expect(output).not.toContain(TOKEN);
});
