import { lstatSync } from 'node:fs';
import path from 'node:path';
import { isDirectory, listTree } from './files.ts';

/** Size and time by path: enough to see that something wrote to a tree too large to hash. */
export type Snapshot = Record<string, string>;

export async function snapshotTree(root: string): Promise<Snapshot> {
  const entries = (await isDirectory(root)) ? await listTree(root) : [];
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
