import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createSite, type Site } from '../sandbox/site.ts';
import { compiledFile } from '../support/own-files.ts';
import { claimSite, clearAbandonedSites } from './abandoned.ts';
import { clearSite } from './clear-site.ts';

export type GuardedSite = Site & AsyncDisposable;

/** A site that is cleared when it is disposed, or by a watchdog when this process dies first. */
export async function openSite(): Promise<GuardedSite> {
  const site = await createSite();
  const watchdog = spawn(process.execPath, [compiledFile('drivers/teardown/watchdog-main.js'), site.root], {
    cwd: path.dirname(site.root),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  const exited = once(watchdog, 'exit');
  watchdog.unref();
  await claimSite(site);
  await clearAbandonedSites(site);
  return {
    ...site,
    async [Symbol.asyncDispose]() {
      if (!(await clearSite(site)))
        process.stderr.write(`Kept ${site.root}, since a process may still be using it.\n`);
      watchdog.ref();
      watchdog.stdin.destroy();
      await exited;
    },
  };
}
