import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { createSite, type Site } from '../sandbox/site.ts';
import { compiledFile } from '../support/own-files.ts';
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
  return {
    ...site,
    async [Symbol.asyncDispose]() {
      await clearSite(site);
      watchdog.ref();
      watchdog.stdin.destroy();
      await exited;
    },
  };
}
