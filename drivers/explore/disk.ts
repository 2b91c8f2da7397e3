// A sandbox's folders held in memory, so that cases can start from the step that they have in common.
import * as fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../core/files.ts';

const FOLDERS = ['project', 'home', 'tmp'];
const HOUR_MS = 3_600_000;

/** A folder has neither `bytes` nor `link`. Parents come before what they hold. */
export type Disk = { file: string; mode: number; bytes?: Buffer; link?: string }[];

export function readDisk(root: string, files = FOLDERS): Disk {
  return files.flatMap((file): Disk => {
    const at = path.join(root, file);
    const stats = fs.lstatSync(at, { throwIfNoEntry: false });
    if (!stats) return [];
    const entry = { file, mode: stats.mode };
    if (stats.isSymbolicLink()) return [{ ...entry, link: fs.readlinkSync(at) }];
    if (stats.isFile()) return [{ ...entry, bytes: fs.readFileSync(at) }];
    const inner = (): string[] => fs.readdirSync(at).map((name) => path.join(file, name));
    return stats.isDirectory() ? [entry, ...readDisk(root, inner())] : [];
  });
}

/** Without a disk, it leaves the folders empty. */
export function restoreDisk(root: string, disk: Disk = FOLDERS.map((file) => ({ file, mode: 0o755 }))): void {
  for (const folder of [...FOLDERS, 'scratch'])
    fs.rmSync(path.join(root, folder), { recursive: true, force: true, maxRetries: 5 });
  fs.mkdirSync(path.join(root, 'scratch'));
  for (const { file, mode, bytes, link } of disk) {
    const at = path.join(root, file);
    if (link !== undefined) fs.symlinkSync(link, at, 'junction');
    else if (bytes) fs.writeFileSync(at, bytes, { mode });
    else fs.mkdirSync(at, { mode: mode | 0o700 });
  }
}

/** Makes every file look an hour old, for a platform that lets a lock expire by its age. */
export function ageDisk(root: string): void {
  const then = new Date(Date.now() - HOUR_MS);
  for (const { file } of readDisk(root)) fs.lutimesSync(path.join(root, file), then, then);
}

const CHANGING =
  /\d{4}-\d\d-\d\dT[\d:.]+Z|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\b[\dA-Z]{26}\b|\b[\da-f]{16,}\b/g;

/** Equal for two disks that differ only in their place, times, ids and checksums. */
export function fingerprintDisk(root: string, disk: Disk): string {
  const entries = disk.map(({ file, bytes, link }) =>
    `${file}\n${bytes?.toString('latin1') ?? link ?? '/'}`.replaceAll(root, '').replace(CHANGING, '*'),
  );
  return sha256(entries.sort().join('\0'));
}
