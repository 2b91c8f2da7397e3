import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createTempRoot, type TempRoot } from '../core/sandbox/temp-root.ts';
import { compiledFile } from '../core/own-files.ts';
import { claimTempRoot, clearAbandonedTempRoots } from './abandoned.ts';
import { clearTempRoot } from './clear-root.ts';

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
