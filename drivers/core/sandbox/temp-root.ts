import { appendFileSync, existsSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import { Blocked } from '../errors.ts';
import { sha256 } from '../files.ts';
import { readJsonLines } from '../json.ts';
import { os } from '../os/index.ts';

/** The one temp folder of a run. It holds every sandbox, and what the run's processes tell each other. */
export interface TempRoot {
  root: string;
  /** Every process that was started. */
  spawnLog: string;
  /** Every check and test, as it happens. */
  log: string;
  /** Secrets that came to be during the run, for the scan at its end. */
  secrets: string;
  /** Who made it, so that a later run can tell when it is abandoned. */
  owner: string;
  /** Exists once nothing more may be started in it. */
  closed: string;
  /** Exists when it must not be removed, since a process may still be using it. */
  kept: string;
  /** Exists when the user asked to keep the sandboxes, and lists them. */
  keeping: string;
}

export const TEMP_ROOT_PREFIX = 'pe2e-';

export function tempRootAt(root: string): TempRoot {
  const file = (name: string): string => path.join(root, name);
  return {
    root,
    spawnLog: file('spawns.jsonl'),
    log: file('log.jsonl'),
    secrets: file('secrets.jsonl'),
    owner: file('owner.json'),
    closed: file('closed'),
    kept: file('kept'),
    keeping: file('keeping.jsonl'),
  };
}

/** A number for `Os.tagged`. That of a sandbox begins with that of its temp root. */
export function ownerTag(tempRoot: TempRoot, root: string): string {
  const digits = (text: string): string => String(BigInt(`0x${sha256(text)}`)).slice(-9);
  return `1${digits(tempRoot.root)}${root === tempRoot.root ? '' : digits(root)}`;
}

/**
 * A socket's path holds 103 bytes on macOS and 107 on Linux, and a sandbox's TMPDIR is 24 longer than the temp folder.
 * macOS's own temp folder has 48 or more, which would leave too little for the names that programs use there.
 */
const LONGEST_TEMP_FOLDER = 47;

function findModulesAbove(dir: string): string | undefined {
  const modules = path.join(dir, 'node_modules');
  if (existsSync(modules)) return modules;
  return dir === path.dirname(dir) ? undefined : findModulesAbove(path.dirname(dir));
}

async function createIn(folder: string): Promise<TempRoot> {
  const modules = findModulesAbove(folder);
  if (modules) {
    throw new Blocked(
      `${modules} lies above the temp folder, so installed packages could load what they do not declare.`,
      'Set TMPDIR to a folder with no node_modules above it.',
    );
  }
  return tempRootAt(await mkdtemp(path.join(folder, TEMP_ROOT_PREFIX)));
}

export async function createTempRoot(): Promise<TempRoot> {
  // The real path, since platforms report real paths and macOS reaches its temp folder through a link.
  const folder = await realpath(tmpdir()).catch(() => {
    throw new Blocked(
      `The temp folder ${tmpdir()} does not exist.`,
      'Create it, or set TMPDIR to another folder.',
    );
  });
  if (!os.shortTempFolder || Buffer.byteLength(folder) <= LONGEST_TEMP_FOLDER) return createIn(folder);
  // Where that one cannot be used, a long path is still better than no run.
  return realpath(os.shortTempFolder)
    .then(createIn)
    .catch(() => createIn(folder));
}

const spawnSchema = z.object({
  /** The root of the sandbox that started it. */
  owner: z.string(),
  pid: z.number(),
  /** The process began between these two times, on the clock of `Os.now`. */
  from: z.number(),
  to: z.number(),
  /** From this time on the pid is free for a stranger, so it proves nothing about later processes. */
  releasedAt: z.number().optional(),
});

export type Spawn = z.infer<typeof spawnSchema>;

/** On disk, so that whoever outlives the spawning process can still clean up after it. */
export function noteSpawn(spawnLog: string, spawn: Spawn): void {
  appendFileSync(spawnLog, `${JSON.stringify(spawn)}\n`);
}

/** The latest word on each spawn. */
export async function readSpawns(spawnLog: string): Promise<Spawn[]> {
  const lines = await readJsonLines(spawnLog, spawnSchema);
  return [...new Map(lines.map((spawn) => [`${spawn.pid}@${spawn.from}`, spawn])).values()];
}
