import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { sourceSchema } from '../schema.ts';
import { toProblem } from '../../core/errors.ts';
import { makeTarball } from '../../testing/decoy.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../testing/files.ts';
import { commitAll, monorepo, type PackageSpec } from '../../testing/monorepo.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { openJob } from '../npm/client.ts';
import { readRevision } from '../source/revision.ts';
import { checkPack, writeTarballs } from './pack.ts';

async function pack(source: object) {
  const { sandbox, results } = await testSandbox();
  const request = {
    ...sourceSchema.parse({ scopes: ['@acme'], packages: ['@acme/a'], ...source }),
    timeoutMs: 1,
  };
  const packages = await checkPack(openJob(sandbox, request));
  return { packages, a: packages.find(({ name }) => name === '@acme/a'), warnings: results[0]?.warnings };
}

const findProblem = (source: object) => pack(source).then(() => undefined, toProblem);
const needs = (range: string) => ({ dependencies: { '@acme/b': range } });

describe('mistakes are named before anything is installed', () => {
  test.each<[Record<string, PackageSpec>, RegExp]>([
    [
      { a: needs('^2.0.0'), b: {} },
      /@acme\/a depends on @acme\/b@\^2\.0\.0, which its sibling's version 1\.0\.0 does not/,
    ],
    [{ a: needs('^1.0.0'), b: { version: '1.0.0-sha.abc' } }, /1\.0\.0-sha\.abc does not satisfy/],
    [{ a: { peerDependencies: { '@acme/b': '2' } }, b: {} }, /does not satisfy/],
    [{ a: needs('1'), b: { private: true } }, /@acme\/b, which is private/],
    [{ a: { private: true } }, /entry package @acme\/a is private/],
    [{ a: needs('1') }, /@acme\/b, which is in scope but not among the packages/],
    [{ a: { optionalDependencies: { '@acme/b': '1' } } }, /@acme\/b, which is in scope but not among/],
    [{ a: needs('http://127.0.0.1:9/b.tgz'), b: {} }, /@acme\/b as "http.*", a URL or path/],
    [{ a: needs('file:../b'), b: {} }, /a URL or path/],
    [{ a: needs('npm:other@1'), b: {} }, /@acme\/b as an alias of other/],
    [{ a: needs('workspace:*') }, /as "workspace:\*", but the workspace has no such package/],
    [{ a: needs('catalog:'), b: {} }, /that catalog has no such entry/],
    [{ a: { version: 'one' } }, /has no valid version/],
    [
      { a: { files: ['lib'], exports: { '.': { require: './index.js' } } } },
      /index\.js as its exports, but the file is left out/,
    ],
    [
      { a: { files: ['index.js'], main: 'lib/x', contents: { 'lib/x.js': '' } } },
      /lib\/x as its main, but the file is left out/,
    ],
    [
      { a: { files: ['index.js'], exports: { './*': './lib/*.js' }, contents: { 'lib/x.js': '' } } },
      /lib\/\*\.js as its exports/,
    ],
  ])('%j', async (packages, message) => {
    expect(await findProblem({ workspace: monorepo(packages) })).toMatchObject({
      kind: 'failed',
      message: expect.stringMatching(message),
    });
  });

  test.each([
    [{ scripts: { build: 'tsc' } }, 'blocked', /The workspace is not built: @acme\/a declares dist\/cli\.js/],
    [
      { scripts: { build: 'tsc' }, contents: { 'dist/other.js': '' } },
      'failed',
      /dist\/cli\.js as its bin "a", but there is no such file/,
    ],
    [{}, 'failed', /there is no such file/],
  ])('a bin that is not on disk, with %j', async (more, kind, message) => {
    const workspace = monorepo({ a: { bin: 'dist/cli.js', ...more } });
    expect(await findProblem({ workspace })).toMatchObject({ kind, message: expect.stringMatching(message) });
  });

  test('a bin that a ready-made tarball lacks', async () => {
    const tarballs = writeFiles(tempDir(), { 'a.tgz': makeTarball('@acme/a', { bin: { a: 'cli.js' } }) });
    expect(await findProblem({ tarballs })).toMatchObject({
      kind: 'failed',
      message: expect.stringContaining('cli.js as its bin "a"'),
    });
  });

  test.each([
    [{ 'a.tgz': 'not a tarball' }, /a\.tgz is not a readable tarball/],
    [{ 'readme.txt': '' }, /no \.tgz file/],
  ])('the tarball folder %j', async (files, message) => {
    expect(await findProblem({ tarballs: writeFiles(tempDir(), files) })).toMatchObject({
      kind: 'usage',
      message: expect.stringMatching(message),
    });
  });
});

test('two packages that claim one bin get a warning', async () => {
  const bin = { tool: 'index.js' };
  expect((await pack({ workspace: monorepo({ a: { bin, ...needs('1') }, b: { bin } }) })).warnings).toEqual([
    'The bin "tool" is claimed by @acme/b and @acme/a.',
  ]);
});

test.each<[PackageSpec, RegExp]>([
  [{ engines: { node: '<1' } }, /is outside the "engines" of @acme\/a \(<1\)/],
  [{ files: ['out'], scripts: { prepublishOnly: 'tsc' } }, /@acme\/a has no out, .* prepublishOnly/],
])('%j gets a warning', async (a, warning) => {
  expect((await pack({ workspace: monorepo({ a }) })).warnings).toEqual([expect.stringMatching(warning)]);
});

test.each<[PackageSpec, object]>([
  [{ version: 'v1.0.0+build.7' }, { version: '1.0.0' }],
  [{ bin: ['./index.js'] }, { bin: { 'index.js': 'index.js' } }],
  [{ directories: { bin: 'bin' }, contents: { 'bin/tool': '' } }, { bin: { tool: 'bin/tool' } }],
  [{ dependencies: ['third@1'] }, { dependencies: { third: '1' } }],
  [{ contents: { 'binding.gyp': '' } }, { scripts: { install: 'node-gyp rebuild' } }],
])('for %j, the registry gets %j', async (a, metadata) => {
  const { packages } = await pack({ workspace: monorepo({ a }) });
  expect(await writeTarballs(packages, tempDir())).toMatchObject([{ metadata }]);
});

test("a source needs no other machine's binary package, but this machine's", async () => {
  const wanting = (name: string) => monorepo({ a: { optionalDependencies: { [`@acme/a-${name}`]: '1' } } });
  expect((await pack({ workspace: wanting('freebsd-ia32') })).packages).toHaveLength(1);
  await expect(pack({ workspace: wanting(`${process.platform}-${process.arch}`) })).rejects.toThrow(
    'not among',
  );
});

test('the closure leaves out dev dependencies, optional peers and packages that nothing needs', async () => {
  const a = {
    ...needs('1'),
    devDependencies: { '@acme/dev': '1' },
    peerDependencies: { '@acme/maybe': '1' },
    peerDependenciesMeta: { '@acme/maybe': { optional: true } },
  };
  const workspace = monorepo({
    a,
    b: { dependencies: { '@acme/a': '1' } },
    dev: { private: true },
    maybe: {},
    idle: { main: 'unbuilt.js' },
  });
  expect((await pack({ workspace })).packages.map(({ name }) => name)).toEqual(['@acme/b', '@acme/a']);
});

describe.each(Object.entries(SAVED_AS))('saved as %s', (_, save) => {
  const catalogs = 'catalog:\n  one: ^1.0.0\ncatalogs:\n  next:\n    two: 2.10\n';
  test.each([
    [
      'pnpm',
      {
        'package.json': save('{}'),
        'pnpm-workspace.yaml': save(`packages:\n  - './packages/**'\n  - '!**/skip'\n${catalogs}`),
      },
    ],
    [
      'Yarn',
      {
        'package.json': save('{"workspaces":\n{"packages": ["packages/*/", "!packages/skip"]}}'),
        '.yarnrc.yml': save(catalogs),
      },
    ],
  ])('a %s workspace is packed as it would be published', async (_, root) => {
    const dependencies = {
      '@acme/b': 'workspace:~',
      '@acme/c': 'workspace:../c',
      old: 'workspace:@acme/b@*',
      one: 'catalog:',
      two: 'catalog:next',
    };
    const a = { dependencies, main: 'src/index.ts', publishConfig: { main: 'index.js' } };
    const workspace = monorepo({ a, b: { version: '1.2.3' }, c: {}, skip: { name: '@acme/a' } }, root);
    expect((await pack({ workspace })).a?.manifest).toMatchObject({
      main: 'index.js',
      dependencies: {
        '@acme/b': '~1.2.3',
        '@acme/c': '1.0.0',
        old: 'npm:@acme/b@1.2.3',
        one: '^1.0.0',
        two: '2.10',
      },
    });
  });
});

describe('the packages under test', () => {
  const names = async (packages: Record<string, PackageSpec>, source: object = {}) => {
    const packed = await pack({ workspace: monorepo(packages), scopes: undefined, ...source });
    return [...packed.packages.map(({ name }) => name), ...(packed.warnings ?? [])];
  };
  const needsMs = (range: string) => ({ dependencies: { ms: range } });
  const fixture = { name: 'fixture', private: true };

  test.each<[string, Record<string, PackageSpec>, object, unknown[]]>([
    ['an unscoped sibling', { a: needsMs('1'), ms: { name: 'ms' } }, {}, ['ms']],
    [
      'the same beside a sealed scope',
      { a: needsMs('1'), ms: { name: 'ms' } },
      { scopes: ['@acme'] },
      ['ms'],
    ],
    ['no package of the scope from elsewhere', { a: needs('1') }, {}, []],
    ['none that is external', { a: needs('1'), b: {} }, { scopes: ['@acme'], external: ['@acme/b'] }, []],
    ['no external release', { a: needs('^2'), b: {} }, { external: ['@acme/b@^2'] }, []],
    [
      'no fixture with the name of a third party',
      { a: needsMs('2'), ms: { name: 'ms', private: true } },
      {},
      [],
    ],
    ['no fixtures that share a name', { a: {}, one: fixture, two: fixture }, {}, []],
    [
      'the published one of two twins',
      { a: needs('1'), aa: { name: '@acme/b', private: true }, b: {} },
      {},
      ['@acme/b'],
    ],
  ])('%s', async (_, packages, source, siblings) => {
    expect(await names(packages, source)).toEqual([...siblings, '@acme/a']);
  });

  test.each<[Record<string, PackageSpec>, RegExp]>([
    [
      { a: needsMs('2'), ms: { name: 'ms' } },
      /ms@2, which its sibling's version 1\.0\.0 does not[^]*"external"/,
    ],
    [{ a: needsMs('1'), ms: { name: 'ms', private: true } }, /ms, which is private/],
    [{ a: {}, twin: { name: '@acme/a' } }, /Two workspace packages are named @acme\/a/],
  ])('%j is refused', async (packages, message) => {
    await expect(names(packages)).rejects.toThrow(message);
  });

  test('beside sealed scopes, a sibling that cannot be used is a warning', async () => {
    expect(await names({ a: needsMs('2'), ms: { name: 'ms' } }, { scopes: ['@acme'] })).toEqual([
      '@acme/a',
      expect.stringMatching(/ms@2, .* does not come from this source/),
    ]);
  });
});

describe('each manager publishes in its own way', () => {
  const by = (packageManager: string, more = {}) => ({
    'package.json': { workspaces: ['packages/*'], packageManager, ...more },
  });
  const publishConfig = {
    imports: { '#x': './index.js' },
    engines: { node: '>=1' },
    libc: ['glibc'],
    typesVersions: {},
    types: 'a.d.ts',
    access: 'public',
  };

  test.each([
    ['pnpm@10.0.0', ['imports', 'engines', 'libc', 'typesVersions', 'types']],
    ['yarn@4.0.0', ['imports']],
    ['yarn@1.22.22', []],
    ['bun@1.3.0', []],
    ['npm@11.0.0', []],
  ])('%s applies %j of publishConfig', async (manager, fields) => {
    const { a } = await pack({ workspace: monorepo({ a: { publishConfig } }, by(manager)) });
    expect(Object.keys(a?.manifest ?? {}).filter((key) => key in publishConfig)).toEqual(fields);
  });

  test.each([
    ['npm@11.0.0', 'failed'],
    ['pnpm@10.0.0', undefined],
    ['yarn@4.0.0', undefined],
  ])('with %s, a main of ./index.js that "files" omits gives the problem %s', async (manager, kind) => {
    const workspace = monorepo({ a: { main: './index.js', files: ['lib'] } }, by(manager));
    expect((await findProblem({ workspace }))?.kind).toBe(kind);
  });

  test('jsr: becomes an alias, and workspace: is replaced inside a range', async () => {
    const dependencies = { '@std/fs': 'jsr:^1.0.0', path: 'jsr:@std/path@2', any: 'jsr:@std/any' };
    const a = { dependencies, peerDependencies: { '@acme/b': '^0.9.0 || workspace:^' } };
    expect((await pack({ workspace: monorepo({ a, b: {} }, by('pnpm@10.9.0')) })).a?.manifest).toMatchObject({
      dependencies: {
        '@std/fs': 'npm:@jsr/std__fs@^1.0.0',
        path: 'npm:@jsr/std__path@2',
        any: 'npm:@jsr/std__any',
      },
      peerDependencies: { '@acme/b': '^0.9.0 || ^1.0.0' },
    });
  });

  test("Bun's catalog is in package.json, and npm rewrites nothing", async () => {
    const packages = { a: { dependencies: { '@acme/b': 'workspace:*', one: 'catalog:' } }, b: {} };
    const { a } = await pack({ workspace: monorepo(packages, by('bun@1.3.0', { catalog: { one: '^1' } })) });
    expect(a?.manifest.dependencies).toEqual({ '@acme/b': '1.0.0', one: '^1' });
    expect((await findProblem({ workspace: monorepo(packages, by('npm@11.0.0')) }))?.message).toMatch(
      /as "workspace:\*", which npm publishes as it is/,
    );
  });
});

describe('the stamp', () => {
  test('is a digest of the content where there is no commit, or an uncommitted change', async () => {
    const workspace = monorepo({ a: {} });
    const stamp = async () => (await pack({ workspace })).a?.stamp;
    const loose = await stamp();
    expect(loose).toEqual({ commit: null, dirty: false, digest: expect.stringMatching(/^sha256:\w{64}$/) });
    const commit = commitAll(workspace);
    writeFiles(workspace, { 'results/evidence.json': '' });
    expect(await stamp()).toEqual({ ...loose, commit });
    writeFiles(workspace, { 'packages/a/new.js': '' });
    expect(await stamp()).toEqual({
      commit,
      dirty: true,
      digest: expect.not.stringContaining(loose?.digest ?? ''),
    });
  });

  test('is not the commit of a repository that merely holds the folder', async () => {
    const outer = writeFiles(tempDir(), { '.gitignore': 'inner' });
    commitAll(outer);
    expect(
      (await pack({ workspace: monorepo({ a: {} }, {}, path.join(outer, 'inner')) })).a?.stamp.commit,
    ).toBeNull();
  });

  test("is a pull request's head, when its merge commit is checked out", async () => {
    const workspace = monorepo({ a: {} });
    const merge = commitAll(workspace);
    const event = path.join(
      writeFiles(tempDir(), { event: { pull_request: { head: { sha: 'f'.repeat(40) } } } }),
      'event',
    );
    const env = { GITHUB_EVENT_NAME: 'pull_request', GITHUB_EVENT_PATH: event, GITHUB_SHA: merge };
    expect((await readRevision(workspace, [], env)).commit).toBe('f'.repeat(40));
    expect((await readRevision(workspace, [], { ...env, GITHUB_SHA: 'another checkout' })).commit).toBe(
      merge,
    );
  });

  test('gives away a folder that mixes two packs, and a tarball that was changed', async () => {
    const workspace = monorepo({ a: needs('1'), b: {} });
    const [tarballs, later] = [tempDir(), tempDir()];
    commitAll(workspace);
    await writeTarballs((await pack({ workspace })).packages, tarballs);
    commitAll(workspace);
    const { packages, a } = await pack({ workspace });
    await writeTarballs(packages, later);
    writeFileSync(
      path.join(tarballs, 'acme+b-1.0.0.tgz'),
      readFileSync(path.join(later, 'acme+b-1.0.0.tgz')),
    );
    expect((await findProblem({ tarballs }))?.message).toMatch(/packed from different commits/);
    writeFiles(later, {
      'acme+a-1.0.0.tgz': makeTarball('@acme/a', { ...a?.manifest, contents: { 'planted.js': '' } }),
    });
    expect((await findProblem({ tarballs: later }))?.message).toMatch(/was changed after it was packed/);
  });
});
