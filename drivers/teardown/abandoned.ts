// For a run whose watchdog died with it: the next run in the same temp folder clears up.
import { lstatSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { os } from '../os/index.ts';
import { SITE_PREFIX, siteAt, type Site } from '../sandbox/site.ts';
import { namesIn } from '../support/files.ts';
import { parseJson, readTextIfPresent, writeJson } from '../support/json.ts';
import { clearSite } from './clear-site.ts';

const ownerSchema = z.object({
  schemaVersion: z.literal(1),
  pidSpace: z.string(),
  pid: z.number(),
  /** The owner was alive then, so a process that began later only has its pid. */
  aliveAt: z.number(),
});
type Owner = z.infer<typeof ownerSchema>;

export function claimSite(site: Site): Promise<void> {
  const owner: Owner = { schemaVersion: 1, pidSpace: os.pidSpace(), pid: process.pid, aliveAt: os.now() };
  return writeJson(site.owner, owner);
}

/** Undefined where it cannot be judged: another user's site, another container's, or one that is being made. */
async function ownerOf(site: Site): Promise<Owner | undefined> {
  const stats = lstatSync(site.root, { throwIfNoEntry: false });
  if (!stats?.isDirectory() || stats.uid !== (process.getuid?.() ?? stats.uid)) return undefined;
  const owner = parseJson((await readTextIfPresent(site.owner)) ?? '', ownerSchema);
  return owner.ok && owner.value.pidSpace === os.pidSpace() ? owner.value : undefined;
}

async function clearIfAbandoned(site: Site): Promise<void> {
  const owner = await ownerOf(site);
  if (!owner) return;
  const holder = (await os.listProcesses()).find(({ pid }) => pid === owner.pid);
  if (!holder || holder.startedAt > owner.aliveAt + os.clockSlackMs) await clearSite(site);
}

export async function clearAbandonedSites(beside: Site): Promise<void> {
  const parent = path.dirname(beside.root);
  const roots = (await namesIn(parent).catch(() => []))
    .filter((name) => name.startsWith(SITE_PREFIX))
    .map((name) => path.join(parent, name));
  // Another run's remains are no reason for this one to fail.
  await Promise.allSettled(
    roots.filter((root) => root !== beside.root).map((root) => clearIfAbandoned(siteAt(root))),
  );
}
