import { existsSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Tracer } from '../checks/tracer.ts';
import { install } from '../install/install.ts';
import type { Installation } from '../install/installation.ts';
import { installRequestOf } from '../install/request.ts';
import type { Platform } from '../platform/schema.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { Site } from '../sandbox/site.ts';
import { hasCode } from '../support/errors.ts';
import { readJsonInput, writeJson } from '../support/json.ts';
import { pollUntil } from '../support/poll.ts';
import { snapshotTree } from '../support/snapshot.ts';
import { tearDown } from '../teardown/teardown.ts';
import { requireInstallable } from './prerequisites.ts';

export interface Lane {
  name: string;
  platform: Platform;
  site: Site;
}

const noteSchema = z.object({
  sandbox: z.string(),
  installation: z.object({ prefix: z.string(), modules: z.string() }).optional(),
});

function filesOf({ site, name }: Lane): Record<'lock' | 'note' | 'snapshot', string> {
  const base = path.join(site.root, `install-${name}`);
  return { lock: `${base}.lock`, note: `${base}.json`, snapshot: `${base}.snapshot.json` };
}

async function takeLock(lock: string): Promise<boolean> {
  try {
    await mkdir(lock);
    return true;
  } catch (error) {
    if (hasCode(error, 'EEXIST')) return false;
    throw error;
  }
}

/** Makes what lies in this sandbox's prefix the lane's install. */
export async function adoptInstall(lane: Lane, sandbox: Sandbox, installation: Installation): Promise<void> {
  const files = filesOf(lane);
  await writeJson(files.snapshot, await snapshotTree(installation.prefix));
  await writeJson(files.note, { sandbox: sandbox.root, installation });
}

/** The lane's one install. Whichever worker asks first makes it; the others find its note. */
export async function sharedInstall(lane: Lane, tracer: Tracer): Promise<Installation> {
  const { platform, site } = lane;
  const files = filesOf(lane);
  await pollUntil({ reason: "another worker's install", timeoutMs: platform.timeouts.installMs }, () =>
    takeLock(files.lock),
  );
  try {
    const note = existsSync(files.note) ? await readJsonInput(files.note, noteSchema) : undefined;
    if (note?.installation) return note.installation;
    requireInstallable(platform);
    const sandbox = await Sandbox.create(site, { env: platform.env, tracer });
    // Noted first, so that stage 6 also judges what a failed install left.
    await writeJson(files.note, { sandbox: sandbox.root });
    const installation = await install(sandbox, installRequestOf(platform));
    await adoptInstall(lane, sandbox, installation);
    return installation;
  } finally {
    await rmdir(files.lock);
  }
}

/** Stage 6 for the install itself: what its scripts left, and what was written to the prefix since. */
export async function tearDownInstall(lane: Lane, tracer: Tracer): Promise<void> {
  const files = filesOf(lane);
  if (!existsSync(files.note)) return;
  const { sandbox: root, installation } = await readJsonInput(files.note, noteSchema);
  const installed = installation
    ? await readJsonInput(files.snapshot, z.record(z.string(), z.string()))
    : undefined;
  const sandbox = new Sandbox(lane.site, root, { allow: lane.platform.layout.allow, tracer });
  await tearDown(sandbox, { stopMs: lane.platform.timeouts.stopMs, installed });
}
