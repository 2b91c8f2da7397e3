import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { SAVED_AS } from '../../../drivers/testing/files.ts';
import { audit } from './audit.ts';
import { gated, manifest, monorepo, PR, TEST, workflow } from './testing/repo.ts';

test('findings name their place, and reach outside the workspace globs', async () => {
  const { findings, workspaces } = await audit(
    monorepo({
      [PR]: workflow(['npm test -w @s/a || true', 'make -C packages/b test']),
      'packages/a/vitest.config.ts': "export default { test: { include: ['src/**'] } };",
      'packages/a/__tests__/stray.ts': TEST,
      'packages/a/__tests__/helper.ts': "export const shared = () => test('x', () => {});",
      'packages/a/__tests__/fixtures/broken/package.json': '{',
      'packages/a/node_modules/dep/its.test.js': TEST,
      'packages/bare/package.json': {},
      'apps/out/package.json': manifest('out'),
      'apps/out/it.spec.jsx': TEST,
    }),
  );
  expect(findings.map(({ kind, file, line, message }) => `${kind} ${file}:${line} ${message}`)).toEqual([
    'orphan apps/out/package.json:5 out (apps/out, outside the workspace globs): no PR or release workflow gates its 1 test file',
    'orphan packages/a/package.json:5 @s/a (packages/a): no PR or release workflow gates 1 of its 2 test files: __tests__/stray.ts',
    `orphan packages/a/package.json:5 @s/a (packages/a): no PR workflow gates 1 of its 2 test files: src/one.test.ts. ${PR}:5 runs it, but "|| true" hides its failure`,
    `unknown ${PR}:6 @s/b (packages/b): a PR workflow may run its 1 test file, but "make -C packages/b test" cannot be followed`,
    "never-picked packages/a/__tests__/stray.ts:1 no runner's patterns pick this file up (read: packages/a/vitest.config.ts)",
  ]);
  expect(workspaces.find(({ testFiles }) => testFiles === 0)?.dir).toBe('packages/bare');
});

test('tests that are compiled first are unknown, and a source folder may be named like output', async () => {
  const files = {
    'packages/a/package.json': manifest('@s/a', { test: 'tsc && node --test dist/*.test.js' }),
    'packages/b/build/left.test.js': TEST,
    'packages/build/package.json': manifest('@s/build'),
    'packages/build/src/coverage/it.test.ts': TEST,
  };
  expect(await gated(files)).toBe('a? b build');
  expect((await audit(monorepo(files))).workspaces.map(({ testFiles }) => testFiles)).toEqual([1, 1, 1]);
});

test('a step that leaves tags out does not gate the release that a tag starts', async () => {
  const steps = [
    { run: 'npm test -w @s/a', if: "!startsWith(github.ref, 'refs/tags/')" },
    { run: 'npm test -w @s/b', if: "startsWith(github.ref, 'refs/tags/b-')" },
  ];
  const release = workflow(steps, {}, { push: { tags: ['a-*', 'b-*'] } });
  const { workspaces } = await audit(monorepo({ '.github/workflows/release.yml': release }));
  expect(workspaces.map((row) => row.release.status)).toEqual(['unknown', 'gated']);
});

test('runBy holds only while what it names is gated', async () => {
  const files = (run: string) => ({
    [PR]: workflow([run]),
    'testing/audit.json': {
      runBy: { 'packages/a': 'make test', 'examples/*': 'packages/b/src/two.test.ts' },
    },
    'examples/c/package.json': { name: 'c' },
    'examples/c/it.spec.ts': TEST,
  });
  expect(await gated(files('make test -j2'))).toBe('c? a b?');
  expect(await gated(files('make test || true\nnpm test -w @s/b'))).toBe('c b');
});

test("pnpm's workspace file is read, with what it takes away", async () => {
  const files = { 'package.json': {}, 'pnpm-workspace.yaml': "packages: ['packages/**', '!packages/b']" };
  expect(await gated({ ...files, [PR]: workflow(['pnpm -r test']) })).toBe('a');
});

test.each(Object.entries(SAVED_AS))('files saved as %s read alike', async (_, save) => {
  const files = {
    [PR]: save(workflow(['cd packages/a\nnpm \\\n  test'])),
    'packages/a/package.json': save(JSON.stringify(manifest('@s/a'), null, 2)),
  };
  expect(await gated(files)).toBe('a');
});

test.each([
  [PR, 'on: push\njobs:\n  a: [1,\n  b: 2\n', /ci\.yml:4:3: not valid YAML/],
  [PR, 'on: push\njobs:\n  a: *none\n', /ci\.yml:3:6: not valid YAML/],
  [PR, 'on: push\njobs:\n  a:\n    steps: none\n', /ci\.yml:4: jobs\.a\.steps/],
  ['packages/a/package.json', '{\n  "name": a\n}', /a\/package\.json:2:11: not valid JSON/],
  ['packages/a/jest.config.json', '{\n  // fine\n  a }', /jest\.config\.json:3:3: not valid JSON/],
  ['testing/audit.json', '{\n\n  "ignored": []\n}', /audit\.json:3: ignored: unknown field/],
  ['testing/floors.json', '{\n  "a": { "testFiles": "3" }\n}', /floors\.json:2: a\.testFiles/],
])('a malformed %s gets its place (%#)', async (file, text, message) => {
  await expect(audit(monorepo({ [file]: text }))).rejects.toThrow(message);
});

test.skipIf(process.platform === 'win32')('a loop of links ends', async () => {
  const root = monorepo();
  symlinkSync('..', path.join(root, 'packages/a/up'));
  symlinkSync('.', path.join(root, 'packages/again'));
  symlinkSync('self.test.ts', path.join(root, 'packages/a/self.test.ts'));
  expect((await audit(root)).workspaces.map(({ testFiles, level }) => [testFiles, level])).toEqual([
    [1, 'L3 gated'],
    [1, 'L3 gated'],
  ]);
});
