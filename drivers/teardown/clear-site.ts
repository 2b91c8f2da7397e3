import type { Site } from '../sandbox/site.ts';
import { removeTree } from '../support/files.ts';
import { sweepProcesses } from './processes.ts';

const STOP_MS = 2000;

/** The last resort, which judges nothing: ends every process of the site and removes it. */
export async function clearSite(site: Site): Promise<void> {
  await sweepProcesses(site, site.root, { settleMs: 0, stopMs: STOP_MS });
  await removeTree(site.root);
}
