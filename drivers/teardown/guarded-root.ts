import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { lstatSync } from 'node:fs';
import { z } from 'zod';
import { createTempRoot, TEMP_ROOT_PREFIX, tempRootAt, type TempRoot } from '../core/sandbox/temp-root.ts';
import { compiledFile } from '../core/own-files.ts';
import { clearTempRoot } from './clear-root.ts';
import { os } from '../core/os/index.ts';
import { namesIn } from '../core/files.ts';
import { parseJson, readTextIfPresent, writeJson } from '../core/json.ts';

const ownerSchema = z.object({
  schemaVersion: z.literal(1),
  pidSpace: z.string(),
  pid: z.number(),
  /** The owner was alive then, so a process that began later only has its pid. */
  aliveAt: z.number(),
});
type Owner = z.infer<typeof ownerSchema>;

/** The temp roots that this process has opened. `prove` has several at a time, and none of them is abandoned. */
const opened = new Set<string>();

function claimTempRoot(tempRoot: TempRoot): Promise<void> {
  const owner: Owner = { schemaVersion: 1, pidSpace: os.pidSpace(), pid: process.pid, aliveAt: os.now() };
  return writeJson(tempRoot.owner, owner);
}

/** Undefined where it cannot be judged: another user's temp root, another container's, or one that is being made. */
async function readOwner(tempRoot: TempRoot): Promise<Owner | undefined> {
  const stats = lstatSync(tempRoot.root, { throwIfNoEntry: false });
  if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
  const owner = parseJson((await readTextIfPresent(tempRoot.owner)) ?? '', ownerSchema);
  return owner.ok && owner.value.pidSpace === os.pidSpace() ? owner.value : undefined;
}

async function clearIfAbandoned(tempRoot: TempRoot): Promise<void> {
  const owner = await readOwner(tempRoot);
  if (!owner) return;
  const holder = (await os.listProcesses()).find(({ pid }) => pid === owner.pid);
  if (!holder || holder.startedAt > owner.aliveAt + os.clockSlackMs) await clearTempRoot(tempRoot);
}

/** For runs whose watchdog died with them: the next run in the same temp folder clears up. */
async function clearAbandonedTempRoots(beside: TempRoot): Promise<void> {
  const parent = path.dirname(beside.root);
  const roots = (await namesIn(parent).catch(() => []))
    .filter((name) => name.startsWith(TEMP_ROOT_PREFIX))
    .map((name) => path.join(parent, name));
  // Another run's remains are no reason for this one to fail.
  await Promise.allSettled(
    roots
      .filter((root) => root !== beside.root && !opened.has(root))
      .map((root) => clearIfAbandoned(tempRootAt(root))),
  );
}

export type GuardedTempRoot = TempRoot & AsyncDisposable;

/** A temp root that is cleared when it is disposed, or by a watchdog when this process dies first. */
export async function openTempRoot(): Promise<GuardedTempRoot> {
  const tempRoot = await createTempRoot();
  const watchdog = spawn(
    process.execPath,
    [compiledFile('drivers/teardown/watchdog-main.js'), tempRoot.root],
    {
      cwd: path.dirname(tempRoot.root),
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    },
  );
  const exited = once(watchdog, 'exit');
  watchdog.unref();
  opened.add(tempRoot.root);
  await claimTempRoot(tempRoot);
  await clearAbandonedTempRoots(tempRoot);
  return {
    ...tempRoot,
    async [Symbol.asyncDispose]() {
      if (!(await clearTempRoot(tempRoot)))
        process.stderr.write(`Kept ${tempRoot.root}, since a process may still be using it.\n`);
      watchdog.ref();
      watchdog.stdin.destroy();
      await exited;
    },
  };
}
