import { createHash } from 'node:crypto';
import { createReadStream, existsSync, lstatSync, readFileSync } from 'node:fs';
import { chmod, lstat, mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { hasCode } from './errors.ts';
import { inTime, pollUntil } from './poll.ts';

export interface TreeEntry {
  /** Relative to the root, with forward slashes. */
  path: string;
  kind: 'file' | 'link' | 'empty-dir';
}

/** The leaves under a folder, sorted. Links are listed and never followed. */
export async function listTree(
  root: string,
  skip: (dir: string) => boolean = () => false,
): Promise<TreeEntry[]> {
  const visit = async (dir: string): Promise<TreeEntry[]> => {
    const entries = await readdir(path.join(root, dir), { withFileTypes: true });
    if (dir && entries.length === 0) return [{ path: dir, kind: 'empty-dir' }];
    const found = entries.map(async (entry): Promise<TreeEntry[]> => {
      const child = dir ? `${dir}/${entry.name}` : entry.name;
      // A name that is not UTF-8 cannot be opened again.
      if (entry.name.includes('\ufffd') && !existsSync(path.join(root, child)))
        return [{ path: child, kind: 'file' }];
      if (entry.isDirectory()) return skip(child) ? [] : visit(child);
      return [{ path: child, kind: entry.isSymbolicLink() ? 'link' : 'file' }];
    });
    return (await Promise.all(found)).flat();
  };
  return (await visit('')).sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The names in a folder, sorted; none when there is no such folder. */
export async function namesIn(dir: string): Promise<string[]> {
  try {
    return (await readdir(dir)).sort();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

export async function isDirectory(dir: string): Promise<boolean> {
  return (await stat(dir).catch(() => undefined))?.isDirectory() ?? false;
}

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

export async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** Smaller files are read in one go, which is several times faster than a stream. */
export const SMALL_FILE_BYTES = 1024 * 1024;

export async function hashSizedFile(file: string, size: number): Promise<string> {
  return size < SMALL_FILE_BYTES ? sha256(readFileSync(file)) : hashFile(file);
}

/** Makes a folder of our own that git and npm pass over, so that it does not change the checkout around it. */
export async function makeIgnoredFolder(dir: string): Promise<void> {
  if (await mkdir(dir, { recursive: true })) await writeFile(path.join(dir, '.gitignore'), '*\n');
}

/** Gives the owner back all rights to the folders of a tree. Some tools make their caches read-only. */
export async function unlockTree(dir: string): Promise<void> {
  await chmod(dir, 0o700);
  for (const entry of await readdir(dir, { withFileTypes: true }))
    if (entry.isDirectory()) await unlockTree(path.join(dir, entry.name));
}

/** The codes with which Windows refuses to remove what a process has open. */
export const IN_USE = ['EBUSY', 'EPERM', 'ENOTEMPTY'];

export async function removeTree(dir: string): Promise<void> {
  const remove = (): Promise<void> => rm(dir, { recursive: true, force: true });
  const tryToRemove = async (): Promise<boolean> => {
    try {
      await remove();
      return true;
    } catch (error) {
      if (hasCode(error, ...IN_USE)) return false;
      if (!hasCode(error, 'EACCES') || !(await lstat(dir)).isDirectory()) throw error;
      await unlockTree(dir);
      return false;
    }
  };
  // Windows releases a dead process's handles a moment after its exit. Node's own retries multiply with each level.
  if (!(await inTime(pollUntil({ reason: `${dir} to be free`, timeoutMs: 3000 }, tryToRemove))))
    await remove();
}

export async function emptyFolder(dir: string): Promise<void> {
  await Promise.all((await namesIn(dir)).map((name) => removeTree(path.join(dir, name))));
}

/** Size and time by path: enough to see that something wrote to a tree too large to hash. */
export type Snapshot = Record<string, string>;

export async function snapshotTree(root: string, skip?: (dir: string) => boolean): Promise<Snapshot> {
  const entries = (await isDirectory(root)) ? await listTree(root, skip) : [];
  return Object.fromEntries(
    entries.map((entry) => {
      const { size, mtimeMs } = lstatSync(path.join(root, entry.path));
      return [entry.path, entry.kind === 'file' ? `${size}:${mtimeMs}` : entry.kind];
    }),
  );
}

export function changesBetween(before: Snapshot, after: Snapshot): { file: string; change: string }[] {
  return Object.keys({ ...before, ...after })
    .filter(
      (file) => before[file] !== after[file] && (after[file] !== undefined || before[file] !== 'empty-dir'),
    )
    .map((file) => ({ file, change: !before[file] ? 'added' : after[file] ? 'changed' : 'removed' }));
}
