import { expect, test } from 'vitest';
import { monorepo } from '../../testing/monorepo.ts';
import { readWorkspace } from './workspace.ts';

const onlyA = { workspaces: ['packages/a'] };
const onlyB = { 'pnpm-workspace.yaml': 'packages: [packages/b]' };

test.each([
  ['npm before pnpm', { 'package.json': onlyA, ...onlyB }, ['@acme/a']],
  [
    'pnpm when it is named',
    { 'package.json': { ...onlyA, packageManager: 'pnpm@10' }, ...onlyB },
    ['@acme/b'],
  ],
  ['Lerna', { 'package.json': {}, 'lerna.json': { packages: ['packages\\b\\'] } }, ['@acme/b']],
  ['npm before Lerna', { 'package.json': onlyA, 'lerna.json': 'not read' }, ['@acme/a']],
  ['a lone package', { 'package.json': { name: '@acme/root' } }, ['@acme/root']],
])('the members are those of %s', async (_, root, names) => {
  expect([...(await readWorkspace(monorepo({ a: {}, b: {} }, root))).members.keys()]).toEqual(names);
});

test.each([
  [{ 'pnpm-workspace.yaml': 'packages: [' }, /pnpm-workspace\.yaml: not valid YAML/],
  [{ 'pnpm-workspace.yaml': 'packages: all' }, /pnpm-workspace\.yaml: packages: /],
  [{ '.yarnrc.yml': `a: ${'['.repeat(5000)}` }, /\.yarnrc\.yml: nested deeper than the limit of 500 levels/],
  [
    { 'packages/deep/package.json': '['.repeat(5000) },
    /deep.package\.json: nested deeper than the limit of 1000/,
  ],
  [{ 'packages/broken/package.json': '{' }, /broken.package\.json: not valid JSON/],
])('%j is named as the mistake', async (root, message) => {
  await expect(readWorkspace(monorepo({ a: {} }, root))).rejects.toThrow(message);
});

test.each([
  [{}, undefined],
  [{ 'package-lock.json': '{}' }, 'npm'],
  [{ 'yarn.lock': '' }, 'yarn 1'],
  [{ 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn'],
  [{ 'yarn.lock': '', 'bun.lock': '' }, 'bun'],
  [{ 'package.json': {}, 'pnpm-workspace.yaml': '', 'package-lock.json': '{}' }, 'pnpm'],
  [{ 'package.json': { packageManager: 'bun@1.3.0' }, 'package-lock.json': '{}' }, 'bun'],
])('the manager of %j is %s', async (root, manager) => {
  expect((await readWorkspace(monorepo({}, root))).manager).toBe(manager);
});
