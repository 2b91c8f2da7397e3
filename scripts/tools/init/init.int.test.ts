import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../../drivers/config/load.ts';
import { listTree, snapshotTree } from '../../../drivers/core/files.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { monorepo } from '../../../drivers/testing/monorepo.ts';
import { expectNoStackTrace, machine, statuses } from '../../testing/cli.ts';
import { inProcessMachine } from '../../testing/in-process.ts';

const withBin = (name: string, code = "console.log('usage')") => ({
  bin: { [name]: 'cli.js' },
  contents: { 'cli.js': `#!/usr/bin/env node\n${code}\n` },
});
const fork = (files = {}) =>
  monorepo(
    {
      a: { name: '@fabricstack/orchestrator', ...withBin('orchestrator') },
      b: { name: '@fabricstack/harness-cli', ...withBin('hx') },
      c: { name: '@fabricstack/observer' },
    },
    files,
  );
const read = (dir: string, file: string) => readFileSync(path.join(dir, file), 'utf8');

async function init(dir: string, ...flags: string[]) {
  const { exitCode, stdout, stderr } = await inProcessMachine().cli(['init', dir, '--json', ...flags]);
  return { exitCode, told: stderr, ...JSON.parse(stdout) };
}

test('a fork gets its preset with its own names, and workflows for its package manager', async () => {
  const dir = fork({
    'package.json': SAVED_AS['BOM and CRLF'](
      JSON.stringify({ packageManager: 'pnpm@10.0.0', scripts: { build: 'tsc' } }, null, 2),
    ),
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
  });
  const before = await snapshotTree(dir);
  const planned = await init(dir, '--dry-run');
  expect(await snapshotTree(dir)).toEqual(before);
  expect((await init(dir)).files).toEqual(planned.files);

  const { lanes } = await loadConfig(path.join(dir, 'platform.config.ts'));
  expect(lanes.get('product-mock')).toMatchObject({
    name: 'fabric',
    observer: { package: '@fabricstack/observer' },
    dispatch: { harness: { command: expect.arrayContaining(['hx', '{prompt}']) } },
  });
  expect(read(dir, '.github/actions/platform-e2e-setup/action.yml')).toContain(
    'pnpm install --frozen-lockfile && pnpm run build',
  );
  for (const name of ['platform-e2e', 'harness-matrix', 'publish']) {
    const text = read(dir, `.github/workflows/${name}.yml`);
    expect(parse(text).env.E2E_CONFIG).toBe('platform.config.ts');
    expect(new Set(text.match(/uses: \.\/.*/g))).toEqual(
      new Set(['uses: ./.github/actions/platform-e2e-setup']),
    );
  }
  const gate = await inProcessMachine().cli([
    'gate',
    'matrix',
    '--matrix',
    path.join(dir, 'e2e-tests/harness-os-support.json'),
  ]);
  expect(gate.exitCode).toBe(0);

  const written = await snapshotTree(dir);
  expect((await init(dir)).told).toContain('Nothing to write.');
  expect(await snapshotTree(dir)).toEqual(written);
});

test("a user's files stay, and init says what to add to them", async () => {
  const own = {
    '.github/workflows/publish.yaml': 'name: ours\n',
    'playwright.config.ts': 'export default {};\n',
    'e2e-tests/quarantine.json': 'ours',
    'platform.config.json': '{ "preset": "fabric", "workspace": "." }',
  };
  const dir = fork(own);
  const { advice } = await init(dir);
  for (const [file, text] of Object.entries(own)) expect(read(dir, file)).toBe(text);
  expect((await listTree(dir)).map((entry) => entry.path).join('\n')).not.toMatch(
    /publish\.yml|platform\.config\.ts|spec\.ts/,
  );
  expect(parse(read(dir, '.github/workflows/platform-e2e.yml')).env.E2E_CONFIG).toBe('platform.config.json');
  expect(parse(advice[0].split('\n\n')[1])['platform-e2e'].steps).toContainEqual({
    run: 'npx --no-install platform-e2e gate freshness --branch e2e-ledger',
  });
  expect(advice[1]).toContain("testIgnore: ['e2e-tests/platform/**']");
});

test.each([
  ['{ preset: "fabric", workspace: "." }', true],
  ['{ preset: "fabric", workspace: ".", driver: { capabilities: ["steps"], start() {} } }', false],
])('the nightly workflow for %s explores: %s', async (config, explores) => {
  const dir = fork({ 'platform.config.mjs': `export default ${config};` });
  await init(dir);
  const { jobs } = parse(read(dir, '.github/workflows/platform-e2e.yml'));
  expect(['explore' in jobs, 'product-live' in jobs]).toEqual([explores, true]);
});

test.each([
  [{ stages: ['install', 'teardown'] }, "for (const bin of ['a'])"],
  [
    {
      orchestrator: { bin: 'a' },
      layout: { runsDir: 'runs' },
      dispatch: { via: 'acp' },
      stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
    },
    'platformSuites()',
  ],
])("the spec for a user's own config follows that config: %j", async (settings, expected) => {
  const config = {
    name: 'ours',
    workspace: '.',
    packages: ['@acme/a'],
    testDir: 'e2e-tests/platform',
    ...settings,
  };
  const dir = monorepo({ a: withBin('a'), b: withBin('b') }, { 'platform.config.json': config });
  const { exitCode, told } = await init(dir);
  expect(exitCode, told).toBe(0);
  expect(read(dir, 'e2e-tests/platform/platform.spec.ts')).toContain(expected);
});

test('any other monorepo gets a spec that catches a broken bin, or else a package that does not load', async () => {
  const libraries = { loads: {}, throws: { contents: { 'index.js': 'throw new Error("no")' } } };
  const dir = monorepo({
    ...libraries,
    core: {},
    good: {
      ...withBin('good', "console.log(require('@acme/core'))"),
      dependencies: { '@acme/core': '1.0.0' },
    },
    bad: withBin('bad', "require('@acme/core')"),
    refuses: withBin('refuses', "console.error('This runs only in CI.'); process.exit(1)"),
    internal: { private: true, ...withBin('internal') },
  });
  writeFiles(dir, { 'package.json': { name: "it's `odd`", private: true, workspaces: ['packages/*'] } });
  expect((await init(dir)).config).toMatchObject({
    scopes: ['@acme'],
    packages: ['@acme/bad', '@acme/good', '@acme/refuses'],
  });
  const withoutBins = monorepo(libraries);
  const { packages } = (await init(withoutBins)).config;

  // One lane runs both specs, with the first config as it was written and the entry packages of the second.
  writeFiles(dir, {
    'e2e-tests/platform/without-bins.spec.ts': read(withoutBins, 'e2e-tests/platform/platform.spec.ts'),
    'both.config.ts': `import written from './platform.config.ts';
      export default { ...written, packages: [...written.packages, ...${JSON.stringify(packages)}] };`,
    'node_modules/.keep': '',
  });
  symlinkSync(ownFile(), path.join(dir, 'node_modules/platform-e2e'), 'junction');
  const { stdout } = await machine().cli(['run', '--json', '--config', path.join(dir, 'both.config.ts')]);
  const evidence = JSON.parse(stdout);
  const ended = (title: string, status: string) => ({ title: expect.stringContaining(title), status });
  expect(evidence).toMatchObject({
    platform: "it's `odd`",
    tests: [
      ended('bad starts', 'failed'),
      ended('good starts', 'passed'),
      ended('refuses starts', 'passed'),
      ended('@acme/loads loads', 'passed'),
      ended('@acme/throws loads', 'failed'),
    ],
    failures: [
      { message: expect.stringContaining('bad --help failed') },
      { message: expect.stringContaining('@acme/throws does not load') },
    ],
  });
  expect(statuses(evidence)).toMatchObject({ install: 'passed', ui: 'not-applicable', teardown: 'passed' });
});

test.each([
  ['unscoped names', { a: { name: 'a', dependencies: { '@acme/b': '1' } }, b: {} }, {}],
  ['a package of the scope from elsewhere', { a: { dependencies: { '@acme/elsewhere': '1' } } }, {}],
  ['a published release in the lock file', { a: {} }, { 'pnpm-lock.yaml': "  '@acme/a@0.9.0':" }],
])('with %s, no scope is sealed', async (_, packages, files) => {
  const dir = monorepo(packages, files);
  expect((await init(dir)).config).not.toHaveProperty('scopes');
});

test('the entry packages can be named, and init says what they leave out or take from the registry', async () => {
  const dir = monorepo(
    { a: { peerDependencies: { '@acme/b': '^0.9.0' } }, b: withBin('b') },
    { 'bun.lock': '' },
  );
  expect(await init(dir, '--package', '@acme/a')).toMatchObject({
    manager: 'bun',
    config: { packages: ['@acme/a'], external: ['@acme/b@^0.9.0'] },
    advice: expect.arrayContaining([
      expect.stringContaining('do not bring @acme/b'),
      expect.stringContaining('@acme/a needs @acme/b@^0.9.0'),
    ]),
  });
  expect(read(dir, '.github/actions/platform-e2e-setup/action.yml')).toContain(
    'bun install --frozen-lockfile',
  );
  expect((await init(dir, '--package', '@acme/typo')).told).toContain('publishes no @acme/typo');
});

test.each([
  ['There is no package.json', () => tempDir()],
  ['has no published package', () => monorepo({ a: { private: true } })],
  ['package.json: not valid JSON', () => writeFiles(tempDir(), { 'package.json': '{ "name": ' })],
  ['.github is not a folder', () => fork({ '.github': '' })],
])('%s: nothing is written', async (message, make) => {
  const dir = make();
  const before = await snapshotTree(dir);
  const { exitCode, told } = await init(dir);
  expect([exitCode, told]).toEqual([2, expect.stringContaining(message)]);
  expectNoStackTrace(told);
  expect(await snapshotTree(dir)).toEqual(before);
});
