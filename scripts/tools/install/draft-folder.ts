// A folder that is whole or absent: it is filled under another name, and gets its own by one rename.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { mkdir, realpath, rename, rmdir } from 'node:fs/promises';
import path from 'node:path';
import escapeStringRegexp from 'escape-string-regexp';
import { errorMessage, hasCode, UsageError } from '../../../drivers/core/errors.ts';
import { isDirectory, listTree, namesIn, removeTree } from '../../../drivers/core/files.ts';

const MARK = '.platform-e2e-draft-';

export interface DraftFolder {
  /** Where the work is done. */
  draft: string;
  /** Where it ends up. */
  dir: string;
  /** Rewrites the draft's path in a text to the final one. */
  relocate: (text: string) => string;
  keep(): Promise<void>;
  discard(): Promise<void>;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

/** Removes the drafts whose process was killed. */
async function clearAbandoned(dir: string, stem: string): Promise<void> {
  const pattern = new RegExp(`^${escapeStringRegexp(stem + MARK)}(\\d+)-[0-9a-f]{8}$`);
  for (const name of await namesIn(dir).catch(() => [])) {
    const pid = pattern.exec(name)?.[1];
    if (pid && !isRunning(Number(pid))) await removeTree(path.join(dir, name)).catch(() => undefined);
  }
}

/** An install script may write the prefix's path. Returns whether a binary file has it, which cannot be rewritten. */
async function relocateFiles(
  draft: string,
  suffix: string,
  relocate: (text: string) => string,
): Promise<boolean> {
  let inBinary = false;
  for (const { path: inner, kind } of await listTree(draft)) {
    const file = path.join(draft, inner);
    const target = kind === 'link' ? fs.readlinkSync(file) : '';
    if (target.includes(suffix)) {
      fs.unlinkSync(file);
      fs.symlinkSync(relocate(target), file, 'junction');
    }
    const stats = fs.lstatSync(file);
    // Node reads no larger file at once.
    const bytes = stats.isFile() && stats.size < 2 ** 31 ? fs.readFileSync(file) : undefined;
    if (!bytes?.includes(suffix)) continue;
    if (bytes.includes(0)) inBinary = true;
    else {
      fs.rmSync(file);
      fs.writeFileSync(file, relocate(bytes.toString('latin1')), { encoding: 'latin1', mode: stats.mode });
    }
  }
  return inBinary;
}

/** A mount point, the current folder and one in a read-only parent cannot be replaced. */
function canReplace(dir: string): boolean {
  try {
    fs.accessSync(path.dirname(dir), fs.constants.W_OK);
    return dir !== process.cwd() && fs.statSync(dir).dev === fs.statSync(path.dirname(dir)).dev;
  } catch {
    return false;
  }
}

/** Takes only an empty or new folder, so that no file of the user's is at risk. */
export async function openDraft(flag: string, wanted: string): Promise<DraftFolder> {
  const refuse = (error: unknown): never => {
    throw new UsageError(`${flag}: cannot make the folder ${wanted} (${errorMessage(error)}).`);
  };
  // In a finished prefix, a draft's name is a link that its binary files need.
  if ((await namesIn(wanted)).every((name) => name.startsWith(MARK))) await clearAbandoned(wanted, '');
  if ((await namesIn(wanted)).length > 0)
    throw new UsageError(`${flag}: ${wanted} is not empty.`, 'Give an empty or a new folder.');
  const exists = await isDirectory(wanted);
  if (!exists && fs.existsSync(wanted)) refuse('it is a file');
  const firstMade = await mkdir(path.dirname(wanted), { recursive: true }).catch(refuse);
  const dir = exists
    ? await realpath(wanted)
    : path.join(await realpath(path.dirname(wanted)), path.basename(wanted));
  await clearAbandoned(path.dirname(dir), path.basename(dir));

  // The final path with a suffix, so that taking the suffix away is right however a script has quoted the path.
  const suffix = `${MARK}${process.pid}-${randomBytes(4).toString('hex')}`;
  const inside = exists && !canReplace(dir);
  const draft = inside ? path.join(dir, suffix) : dir + suffix;
  await mkdir(draft, { mode: exists ? fs.statSync(dir).mode : undefined }).catch(refuse);
  const pattern = new RegExp(`[\\\\/]*${escapeStringRegexp(suffix)}`, 'g');
  const relocate = (text: string): string => text.replace(pattern, '');
  return {
    draft,
    dir,
    relocate,
    async keep() {
      const inBinary = await relocateFiles(draft, suffix, relocate);
      try {
        if (inside)
          for (const name of await namesIn(draft)) await rename(path.join(draft, name), path.join(dir, name));
        // Windows renames onto no folder, not even an empty one.
        if (exists) await rmdir(inside ? draft : dir);
        if (!inside) await rename(draft, dir);
      } catch (error) {
        await removeTree(draft);
        refuse(error);
      }
      if (inBinary) fs.symlinkSync(dir, draft, 'junction');
    },
    async discard() {
      await removeTree(draft);
      // One by one, since another run may have put its own folder into a parent that this one made.
      for (
        let made = path.dirname(wanted);
        firstMade && made.startsWith(firstMade);
        made = path.dirname(made)
      )
        await rmdir(made).catch(() => undefined);
    },
  };
}
