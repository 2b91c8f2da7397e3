import { appendFileSync, readdirSync, readFileSync, rmSync, truncateSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { listTree, sha256 } from '../../core/files.ts';
import { tempDir, writeFiles } from '../../testing/files.ts';
import { commitAll, monorepo } from '../../testing/monorepo.ts';
import { testSandbox } from '../../testing/sandbox.ts';
import { openJob } from '../npm/client.ts';
import { checkPack } from '../pack/pack.ts';
import { sourceSchema } from '../schema.ts';
import { findEntry, restore, save, type Delivery } from './store.ts';

const DELIVERY: Delivery = {
  trail: {
    title: 'ours',
    origin: '',
    carrier: 'files',
    npm: { retrievals: [], installs: 1, cutShort: false },
  },
  integrities: { '@acme/a': 'sha512-a' },
};
/** The second file is large enough to be streamed. */
const FILES = { 'a/index.js': 'a', 'b/large.bin': 'b'.repeat(2 * 1024 * 1024) };

async function saveEntry(cache = tempDir(), name = 'key', prefix = writeFiles(tempDir(), FILES)) {
  const [entry, warnings] = [path.join(cache, sha256(name)), [] as string[]];
  await save(entry, prefix, DELIVERY, warnings);
  return { cache, entry, warnings };
}

test('a changed byte, commit, setting or npm makes another entry', async () => {
  const workspace = monorepo({ a: {} });
  commitAll(workspace);
  const { sandbox } = await testSandbox();
  const find = async (install = {}, npmVersion = '11.0.0') => {
    const source = sourceSchema.parse({ workspace, scopes: ['@acme'], packages: ['@acme/a'], install });
    const job = openJob(sandbox, { ...source, timeoutMs: 1 });
    const root = writeFiles(tempDir(), { 'package.json': { name: 'npm', version: npmVersion } });
    return findEntry('cache', { ...job, npm: { ...job.npm, root } }, await checkPack(job));
  };
  const entries = [await find()];
  expect(await find()).toBe(entries[0]);
  for (const content of ['1', '2']) {
    writeFiles(workspace, { 'packages/a/index.js': content });
    entries.push(await find());
  }
  commitAll(workspace);
  entries.push(await find());
  // An empty commit, so that only the stamp differs.
  commitAll(workspace);
  entries.push(await find());
  for (const install of [{ installScripts: false }, { mode: 'tarball' }, { registry: 'http://127.0.0.1:1/' }])
    entries.push(await find(install));
  entries.push(await find({}, '10.9.0'));
  expect(new Set(entries).size).toBe(entries.length);
});

test('an entry gives back what was saved, and no file that was put there later', async () => {
  const { entry, warnings } = await saveEntry();
  writeFiles(entry, { 'prefix/a/planted.js': '' });
  const prefix = tempDir();
  expect([await restore(entry, prefix, warnings), warnings]).toEqual([DELIVERY, []]);
  const files = (await listTree(prefix)).map((one) => [
    one.path,
    readFileSync(path.join(prefix, one.path), 'utf8'),
  ]);
  expect(Object.fromEntries(files)).toEqual(FILES);
});

test.each([
  ['b/large.bin has changed', (entry: string) => appendFileSync(`${entry}/prefix/b/large.bin`, 'rot')],
  ['a file is gone', (entry: string) => rmSync(`${entry}/prefix/a/index.js`)],
  ['its index has changed', (entry: string) => truncateSync(`${entry}/index`, 200)],
])('a damaged entry is dropped, and leaves the prefix empty: %s', async (why, damage) => {
  const { cache, entry, warnings } = await saveEntry();
  damage(entry);
  const prefix = tempDir();
  expect(await restore(entry, prefix, warnings)).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining(`was damaged (${why})`)]);
  expect([readdirSync(cache), readdirSync(prefix)]).toEqual([[], []]);
});

test('a prefix that holds its own path is not kept', async () => {
  const prefix = tempDir();
  const { cache, warnings } = await saveEntry(tempDir(), 'key', writeFiles(prefix, { 'home.txt': prefix }));
  expect([warnings, readdirSync(cache)]).toEqual([
    [expect.stringContaining('holds the path of this prefix')],
    [],
  ]);
});

test('the five entries that were used last are kept', async () => {
  const cache = tempDir();
  for (const age of [1, 2, 3, 4, 5]) utimesSync((await saveEntry(cache, String(age))).entry, age, age);
  await restore(path.join(cache, sha256('1')), tempDir(), []);
  await saveEntry(cache, '6');
  expect(readdirSync(cache).sort()).toEqual(['1', '3', '4', '5', '6'].map(sha256).sort());
});
