import { writeFile } from 'node:fs/promises';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { hasCode, errorMessage } from '../core/errors.ts';
import { removeTree } from '../core/files.ts';
import { changesBetween, snapshotTree, type Snapshot } from '../core/snapshot.ts';
import { excerpt } from '../core/text.ts';
import { strayFiles } from '../core/sandbox/stray-files.ts';
import { isKeeping, noteKept } from './keep.ts';
import { sweepProcesses, type Survivor } from '../core/sandbox/sweep.ts';

export interface TeardownOptions {
  stopMs: number;
  /** Time for processes that are already on their way out. The default is `stopMs`. */
  settleMs?: number;
  /** The prefix as stage 1 left it. When given, later writes to it count as strays. */
  installed?: Snapshot;
  /** What to call the sandbox if it is kept. Without this it is kept, but not offered. */
  label?: string;
}

export interface Leftovers {
  processes: Survivor[];
  /** From the sandbox's root. */
  files: string[];
  /** Why something may be running even now. */
  doubts: string[];
  /** The sandbox's path, when it was not removed because of those. */
  kept?: string;
}

export function describeSurvivor({ pid, command, ports }: Survivor): string {
  return `pid ${pid}${ports.length ? `, listening on port ${ports.join(', ')}` : ''}: ${excerpt(command, 400)}`;
}

async function prefixWrites(sandbox: Sandbox, installed?: Snapshot): Promise<string[]> {
  return (installed ? changesBetween(installed, await snapshotTree(sandbox.prefix)) : [])
    .filter(({ file }) => !sandbox.allows(`prefix/${file}`))
    .map(({ file, change }) => `prefix/${file} (${change})`);
}

/** Windows refuses to remove a file that is open, which gives away a process that no listing could trace. */
export function lockedFile(error: unknown): string | undefined {
  return hasCode(error, 'EBUSY', 'EPERM', 'ENOTEMPTY')
    ? `a file in the sandbox is in use (${errorMessage(error)})`
    : undefined;
}

/** Finds what is left in a sandbox, ends the processes and removes the folder. */
export async function clearSandbox(
  sandbox: Sandbox,
  { stopMs, settleMs = stopMs, installed, label }: TeardownOptions,
): Promise<Leftovers> {
  const { found, doubts } = await sweepProcesses(sandbox.tempRoot, sandbox.root, { settleMs, stopMs });
  for (const service of sandbox.services) {
    // Its port proves that it lives, but not which process may be ended.
    if (await service.answers())
      doubts.push(`"${service.name}" still answers on its port, from a process that cannot be traced`);
  }
  const files = [...(await strayFiles(sandbox)), ...(await prefixWrites(sandbox, installed))];
  if (isKeeping(sandbox.tempRoot)) {
    if (label) await noteKept(sandbox, label);
  } else if (doubts.length === 0) {
    await removeTree(sandbox.root).catch((error: unknown) => {
      const locked = lockedFile(error);
      if (!locked) throw error;
      doubts.push(locked);
    });
  }
  if (doubts.length > 0) await writeFile(sandbox.tempRoot.kept, '');
  return { processes: found, files, doubts, kept: doubts.length > 0 ? sandbox.root : undefined };
}
