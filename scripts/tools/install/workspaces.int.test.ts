import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import which from 'which';
import { os } from '../../../drivers/core/os/index.ts';
import { snapshotTree } from '../../../drivers/core/files.ts';
import { locateNpm, readNpmVersion } from '../../../drivers/install/npm/locate.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { commitAll, monorepo, packageFiles } from '../../../drivers/testing/monorepo.ts';
import { machine } from '../../testing/cli.ts';
import { inProcessMachine } from '../../testing/in-process.ts';
import { isNpm12Here } from '../../testing/npm.ts';
import { acme, failedAt, PASSED, runInstall } from '../../testing/install.ts';

const AWKWARD = "wö rk's (1) [x] & #2 100%";

test.each(['verdaccio', 'tarball'])(
  '%s: a pnpm workspace with every kind of dependency, saved on Windows, in awkward folders',
  async (mode) => {
    const decoy = await decoyRegistry();
    decoy.publish('third', { version: '1.10.0' });
    const windows = (value: object) => SAVED_AS['BOM and CRLF'](JSON.stringify(value, null, 2));
    const a = {
      name: '@acme/a',
      version: '1.0.0',
      bin: { acme: './bin/a cli.js' },
      dependencies: { '@acme/b': 'workspace:^', third: 'catalog:' },
      peerDependencies: { '@acme/peer': 'workspace:*' },
      optionalDependencies: { '@acme/extra': 'workspace:~', '@acme/other-os': 'workspace:*' },
      devDependencies: { '@acme/tools': 'workspace:*' },
    };
    const loads = ['@acme/b', '@acme/peer', '@acme/extra', 'third'].map((name) => `require('${name}')`);
    const workspace = monorepo(
      {
        a: {
          contents: {
            'package.json': windows(a),
            'bin/a cli.js': `#!/usr/bin/env node\r\nconsole.log(${loads.join(', ')});\r\n`,
            [`${'long/'.repeat(30)}名前 #1.txt`]: 'deep',
            // Large enough to be streamed.
            'model.bin': randomBytes(2 * 1024 * 1024),
          },
        },
        b: { version: '2.0.0-rc.1', dependencies: { '@acme/a': 'workspace:*' } },
        peer: {},
        extra: {},
        'other-os': { os: ['aix'] },
        tools: { private: true },
      },
      {
        'package.json': windows({ private: true }),
        'pnpm-workspace.yaml': SAVED_AS['BOM and CRLF'](
          'packages:\n  - packages/*\ncatalog:\n  third: 1.10\n',
        ),
      },
      path.join(tempDir(), AWKWARD),
    );
    const commit = commitAll(workspace);
    const before = await snapshotTree(workspace);
    const host = machine();
    // npm 10.8 reads the prefix as a URL when it looks for a tarball, and so cuts it off at a "#".
    const cutsPrefix = mode === 'tarball' && (await readNpmVersion(locateNpm())).startsWith('10.8.');

    const result = await runInstall(acme(workspace, '--mode', mode, '--registry', decoy.url), {
      host,
      prefix: path.join(tempDir(), cutsPrefix ? AWKWARD.replace('#', '') : AWKWARD),
    });
    expect(result).toMatchObject(PASSED);
    const bin = path.join(os.prefixLayout(result.prefix).bin, os.binFileName('acme'));
    expect((await execa(bin)).stdout).toBe('@acme/b @acme/peer @acme/extra third');
    expect(JSON.parse(result.read('@acme/a/package.json'))).toMatchObject({
      version: '1.0.0',
      gitHead: commit,
      platformE2e: { commit, dirty: false },
      dependencies: { '@acme/b': '^2.0.0-rc.1', third: '1.10' },
    });
    expect(await snapshotTree(workspace)).toEqual(before);
    await host.expectNothingLeft();
  },
);

test('lifecycle scripts run and may print, or are skipped', async () => {
  const writes = (file: string) => `node -e "console.log('{ noise'); fs.writeFileSync('${file}', '')"`;
  const scripts = { prepack: writes('built.txt'), postinstall: writes('installed.txt') };
  const filesWith = async (...flags: string[]) => {
    const result = await runInstall(acme(monorepo({ a: { scripts } }), '--mode', 'tarball', ...flags));
    return readdirSync(result.inModules('@acme/a')).filter((name) => name.endsWith('.txt'));
  };
  expect(await filesWith()).toEqual(['built.txt', 'installed.txt']);
  expect(await filesWith('--no-pack-scripts')).toEqual(['installed.txt']);
  expect(await filesWith('--ignore-scripts')).toEqual([]);
});

test("a pack script finds the user's Corepack folder, and may add nothing to it", async () => {
  const prepack = `node -e "fs.writeFileSync('env.txt', process.env.COREPACK_HOME + process.env.COREPACK_ENABLE_NETWORK)"`;
  const env = { XDG_CACHE_HOME: tempDir(), COREPACK_HOME: undefined };
  const result = await runInstall(acme(monorepo({ a: { scripts: { prepack } } }), '--mode=tarball'), { env });
  expect(result.read('@acme/a/env.txt')).toBe(`${path.join(env.XDG_CACHE_HOME, 'node', 'corepack')}0`);
});

test('each file that an install script changes, removes or plants fails the proof', async () => {
  const script =
    "fs.writeFileSync('index.js', 'patched'); fs.rmSync('other.js'); fs.writeFileSync('../b/planted.js', '')";
  const a = {
    dependencies: { '@acme/b': '1' },
    scripts: { postinstall: `node -e "${script}"` },
    contents: { 'other.js': '' },
  };
  const result = await runInstall(acme(monorepo({ a, b: {} }), '--mode', 'tarball'));
  expect(result).toMatchObject(
    failedAt('install.files', /@acme\/a@1\.0\.0 has another index\.js than its tarball/),
  );
  expect(result.failure.seen.split('\n')).toEqual([
    'also: The installed @acme/a@1.0.0 lacks other.js',
    'also: The installed @acme/b@1.0.0 has planted.js, which is not in its tarball',
  ]);
});

test('an install script that fails is named, with what it printed', async () => {
  const a = { scripts: { postinstall: `node -e "console.error('no compiler'); process.exit(7)"` } };
  expect(await runInstall(acme(monorepo({ a }), '--mode', 'tarball'))).toMatchObject({
    failure: {
      message: expect.stringContaining('a script of @acme/a exited with 7'),
      seen: expect.stringContaining('no compiler'),
    },
  });
});

test('a pack script that fails is named, with what it printed', async () => {
  const a = {
    scripts: { prepack: 'node build.js' },
    contents: { 'build.js': "console.error('no compiler'); process.exit(7)" },
  };
  expect(await runInstall(acme(monorepo({ a }), '--mode', 'tarball'))).toMatchObject({
    failure: {
      check: 'install.pack',
      message: expect.stringMatching(/^npm pack of @acme\/a failed: .* exited with 7/),
      seen: expect.stringContaining('no compiler'),
    },
  });
});

test('a bin that crashes fails the install, and one that only dislikes --help does not', async () => {
  const contents = {
    'crashes.js': '#!/usr/bin/env node\nrequire("undeclared");',
    'complains.js': '#!/usr/bin/env node\nconsole.error("No project here."); process.exit(1);',
  };
  const flags = acme(
    monorepo({ a: { bin: { crashes: 'crashes.js', complains: 'complains.js' }, contents } }),
    '--mode=tarball',
  );
  const result = await runInstall(flags);
  expect(result).toMatchObject(failedAt('install.bins', /"crashes --help" .*undeclared/));
  expect(existsSync(result.prefix)).toBe(false);
  expect(await runInstall([...flags, '--skip-bin', 'crashes'])).toMatchObject(PASSED);
});

test.each(['verdaccio', 'tarball'])(
  '%s: a private sibling may be bundled, and a hoisted package is not',
  async (mode) => {
    const b = { private: true, version: '0.0.0' };
    const inside = Object.entries(packageFiles('@acme/b', b)).map(([file, text]) => [
      `node_modules/@acme/b/${file}`,
      text,
    ]);
    const a = { dependencies: { '@acme/b': '*' }, bundledDependencies: ['@acme/b'] };
    const bundled = { ...a, version: '1.0.0+build.7', contents: Object.fromEntries(inside) };
    const result = await runInstall(acme(monorepo({ a: bundled, b }), '--mode', mode));
    expect(result).toMatchObject({ ...PASSED, packages: [{ name: '@acme/b' }, { version: '1.0.0' }] });
    expect(readdirSync(result.inModules('@acme'))).toEqual(['a']);
    expect(await runInstall(acme(monorepo({ a, b: {} }), '--mode', mode))).toMatchObject(
      failedAt('install.complete', /@acme\/a bundles it, but its tarball does not hold it/),
    );
  },
);

test('what npm 12 skips or refuses is told under every npm', async () => {
  const { resolved } = (await decoyRegistry()).publish('third');
  const scripted = await runInstall(
    acme(monorepo({ a: { scripts: { postinstall: 'exit 0' } } }), '--mode=tarball'),
  );
  expect(scripted.warnings).toEqual([expect.stringContaining('npm 12 skips the install scripts of @acme/a')]);
  expect(
    await runInstall(acme(monorepo({ a: { dependencies: { third: resolved } } }), '--mode=tarball')),
  ).toMatchObject(
    (await isNpm12Here())
      ? failedAt('install.npm', /npm refuses third@http.*every git or URL dependency/)
      : { ...PASSED, warnings: [expect.stringContaining('npm 12 refuses to install @acme/a')] },
  );
});

test("third-party packages come by the user's registry, proxy and token, and the token is not shown", async () => {
  const token = 'canary-third-party-token';
  const proxy = await decoyRegistry({
    refuse: ({ headers }) => (headers.authorization === `Bearer ${token}` ? undefined : 401),
  });
  // Only the proxy, which is the decoy, answers for this name.
  const at = 'http://registry.invalid/';
  proxy.publish(
    'third',
    { scripts: { postinstall: 'node -e "console.log(process.env); process.exit(1)"' } },
    { at },
  );
  const npmrc = `registry=${at}\nproxy=${proxy.url}\n//registry.invalid/:_authToken=\${MY_TOKEN}\n`;
  const userconfig = path.join(writeFiles(tempDir(), { npmrc: SAVED_AS['BOM and CRLF'](npmrc) }), 'npmrc');
  const env = { MY_TOKEN: token, npm_config_userconfig: userconfig, npm_config_registry: undefined };
  const workspace = monorepo({ a: { dependencies: { third: '1' } } });

  expect(await runInstall(acme(workspace, '--ignore-scripts'), { env })).toMatchObject(PASSED);
  const failed = await runInstall(acme(workspace, '--mode', 'tarball'), { env, host: machine() });
  expect(failed).toMatchObject(failedAt('install.npm', /a script of third/));
  expect(failed.output).not.toContain(token);
});

test.runIf(which.sync('openssl', { nothrow: true }))(
  "a registry with a private CA is reached by the user's cafile only",
  async () => {
    const cwd = tempDir();
    const subject = ['-subj', '/CN=decoy', '-addext', 'subjectAltName=IP:127.0.0.1'];
    await execa(
      'openssl',
      [...'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert'.split(' '), ...subject],
      { cwd },
    );
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(path.join(cwd, name)));
    const decoy = await decoyRegistry({ tls: { key, cert } });
    decoy.publish('third');
    const flags = acme(
      monorepo({ a: { dependencies: { third: '1' } } }),
      '--mode=tarball',
      `--registry=${decoy.url}`,
    );
    expect(await runInstall(flags, { env: { npm_config_cafile: path.join(cwd, 'cert') } })).toMatchObject(
      PASSED,
    );
    expect(await runInstall(flags)).toMatchObject({
      exitCode: 3,
      failure: { message: expect.stringMatching(/self.signed certificate/) },
    });
  },
);

test('tarballs packed once install elsewhere with their own commit, and no other', async () => {
  const workspace = monorepo({ a: { dependencies: { '@acme/b': '1' } }, b: {} });
  const commit = commitAll(workspace);
  const out = tempDir();
  const packed = JSON.parse(
    (await inProcessMachine().cli(['pack', '--json', '--out', out, ...acme(workspace)])).stdout,
  );
  const from = ['--tarballs', out, '--scope', '@acme', '--package', '@acme/a', '--mode', 'tarball'];

  expect(await runInstall([...from, '--commit', commit.slice(0, 7)])).toMatchObject({
    ...PASSED,
    packages: packed.packages.map(({ name, digest, integrity }: Record<string, string>) => ({
      name,
      commit,
      digest,
      integrity,
    })),
  });
  expect(await runInstall([...from, '--commit', 'abcdef0'])).toMatchObject(
    failedAt('install.stamp', /is from commit .*, but abcdef0 is under test/),
  );
});

test.each([
  [['--scope', 'acme'], /--scope: must look like "@scope"/],
  [['--package', '@other/a'], /--package: "@other\/a" is outside the scopes @acme/],
  [['--package', '@acme/typo'], /There is no package @acme\/typo/],
  [['--registry', 'nonsense'], /--registry: must be an http or https URL/],
  [['--mode', 'routed'], /takes its settings from a config/],
  [['--mode', 'yarn'], /Allowed choices are verdaccio, tarball/],
  [['--workspace', ''], /It is empty/],
  [['--workspace', 'nowhere'], /nowhere is not a folder/],
])('%j is a usage error that creates nothing', async (flags, message) => {
  const host = inProcessMachine();
  const result = await runInstall(acme(monorepo({ a: {} }), ...flags), { host });
  expect(result).toMatchObject({ exitCode: 2, failure: { message: expect.stringMatching(message) } });
  expect(existsSync(result.prefix)).toBe(false);
  await host.expectNothingLeft();
});

test('a prefix that holds something is refused and kept', async () => {
  const prefix = writeFiles(tempDir(), { 'notes.txt': 'mine' });
  expect(await runInstall(acme(monorepo({ a: {} })), { prefix })).toMatchObject({
    exitCode: 2,
    output: expect.stringContaining('is not empty'),
  });
  expect(readFileSync(path.join(prefix, 'notes.txt'), 'utf8')).toBe('mine');
});
