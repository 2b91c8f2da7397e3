import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { silentTracer } from '../checks/tracer.ts';
import { createdFiles, removeCreated } from '../cluster/created.ts';
import type { Site } from '../sandbox/site.ts';
import { removeTree } from '../support/files.ts';
import { handOver, isKeeping } from './keep.ts';
import { sweepProcesses } from './processes.ts';

const STOP_MS = 2000;

/** Ends every process of the site, and lets no other start. False when one may be left. */
export async function closeSite(site: Site): Promise<boolean> {
  // It may be gone already, and its processes not.
  await writeFile(site.closed, '').catch(() => undefined);
  return (await sweepProcesses(site, site.root, { settleMs: 0, stopMs: STOP_MS })).doubts.length === 0;
}

/** What a killed run has made in a cluster. If that cannot be removed now, its record stays for the next run. */
async function clearCluster(site: Site): Promise<boolean> {
  const outcomes = await Promise.allSettled(
    (await createdFiles(site)).map((file) => removeCreated(file, site, silentTracer)),
  );
  return outcomes.every(({ status }) => status === 'fulfilled');
}

/** The last resort, which judges nothing: closes the site and removes it. False when that is not safe. */
export async function clearSite(site: Site): Promise<boolean> {
  const closed = await closeSite(site);
  if (!(await clearCluster(site)) || !closed || existsSync(site.kept)) return false;
  await (isKeeping(site) ? handOver(site) : removeTree(site.root));
  return true;
}
