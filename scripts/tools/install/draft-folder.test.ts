import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { openDraft } from './draft-folder.ts';

test.each([false, true])(
  'a folder is filled in one step, with its final path in files and links (it exists: %s)',
  async (exists) => {
    const parent = tempDir();
    const dir = path.join(parent, 'prefix');
    if (exists) mkdirSync(dir);
    const folder = await openDraft('--prefix', dir);
    writeFiles(folder.draft, { 'lib/where.txt': `é "${path.join(folder.draft, 'lib')}"` });
    symlinkSync(path.join(folder.draft, 'lib'), path.join(folder.draft, 'link'), 'junction');
    expect(existsSync(path.join(dir, 'lib'))).toBe(false);

    await folder.keep();
    expect(readFileSync(path.join(dir, 'link/where.txt'), 'utf8')).toBe(`é "${path.join(dir, 'lib')}"`);
    expect(readdirSync(parent)).toEqual(['prefix']);
  },
);

test("a binary file keeps the draft's path, which then leads to the folder", async () => {
  const folder = await openDraft('--prefix', path.join(tempDir(), 'prefix'));
  writeFiles(folder.draft, { addon: `\0${folder.draft}` });
  await folder.keep();
  expect(readFileSync(path.join(folder.dir, 'addon'), 'utf8')).toBe(`\0${folder.draft}`);
  expect(realpathSync(folder.draft)).toBe(folder.dir);
});

test('a discarded draft takes the parents that it made, and no other', async () => {
  const root = tempDir();
  await (await openDraft('--prefix', path.join(root, 'a/b/prefix'))).discard();
  expect(readdirSync(root)).toEqual([]);
});

test("a dead process's draft is cleared, and a living one's is left", async () => {
  const [dead, living] = [2 ** 30, process.pid].map((pid) => `prefix.platform-e2e-draft-${pid}-0123abcd`);
  const root = writeFiles(tempDir(), { [`${dead}/half`]: '', [`${living}/half`]: '' });
  await (await openDraft('--prefix', path.join(root, 'prefix'))).discard();
  expect(readdirSync(root)).toEqual([living]);
});

test("a user's files are refused, and stay", async () => {
  const root = writeFiles(tempDir(), { 'full/mine': 'x' });
  await expect(openDraft('--prefix', path.join(root, 'full'))).rejects.toThrow(/^--prefix: .* is not empty/);
  await expect(openDraft('--prefix', path.join(root, 'full/mine'))).rejects.toThrow(/mine/);
  expect(readFileSync(path.join(root, 'full/mine'), 'utf8')).toBe('x');
});
