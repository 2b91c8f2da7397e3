import { existsSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Tracer } from '../core/tracer.ts';
import { install } from '../install/install.ts';
import type { Installation } from '../install/installation.ts';
import { toInstallRequest } from '../install/request.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import { sweepProcesses } from '../core/sandbox/sweep.ts';
import { os } from '../core/os/index.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { hasCode, Blocked } from '../core/errors.ts';
import { readJsonInput, writeJson } from '../core/json.ts';
import { pollUntil } from '../core/poll.ts';
import { snapshotTree } from '../core/files.ts';
import { tearDown } from '../teardown/teardown.ts';
import satisfies from 'semver/functions/satisfies.js';
import { requireToken } from '../install/npm/route.ts';
import type { RoutedSettings } from '../install/schema.ts';

/** The platform runs on the Node that runs the lane. */
export function requireNode({ name, node }: LaneConfig, version = process.versions.node): void {
  if (node && !satisfies(version, node, { includePrerelease: true })) {
    throw new Blocked(
      `${name} needs Node ${node}, and this is Node ${version}.`,
      `Run the lane with Node ${node}, or change "node" in the config.`,
    );
  }
}

export function requireRoute({ install }: LaneConfig): RoutedSettings {
  if (install.routed) return install.routed;
  throw new Blocked(
    'This lane installs a published release, and the config names no registry for it.',
    'Set install.routed.registry.',
  );
}

/** What would block stage 1, known before anything is started. */
export function requireInstallable(config: LaneConfig): void {
  requireNode(config);
  if (config.install.mode === 'routed') requireToken(requireRoute(config));
}

export interface Lane {
  name: string;
  config: LaneConfig;
  tempRoot: TempRoot;
}

const noteSchema = z.object({
  sandbox: z.string(),
  installation: z
    .object({ prefix: z.string(), modules: z.string(), commit: z.string().optional() })
    .optional(),
  ended: z.array(z.object({ pid: z.number(), command: z.string(), ports: z.array(z.number()) })).optional(),
});

function installFiles({ tempRoot, name }: Lane): Record<'lock' | 'note' | 'snapshot', string> {
  const base = path.join(tempRoot.root, `install-${name}`);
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
  const files = installFiles(lane);
  await writeJson(files.snapshot, await snapshotTree(installation.prefix));
  // A job ends with this worker, and another one tears down. So what the install has left in a job is noted now.
  const { stopMs } = lane.config.timeouts;
  const sweep = os.hasGroups
    ? undefined
    : await sweepProcesses(sandbox.tempRoot, sandbox.root, { settleMs: stopMs, stopMs });
  await writeJson(files.note, { sandbox: sandbox.root, installation, ended: sweep?.found });
}

/** The lane's install, once it has been made. */
export async function findInstall(lane: Lane): Promise<Installation | undefined> {
  const { note } = installFiles(lane);
  return existsSync(note) ? (await readJsonInput(note, noteSchema)).installation : undefined;
}

/** The lane's one install. Whichever worker asks first makes it; the others find its note. */
export async function sharedInstall(lane: Lane, tracer: Tracer): Promise<Installation> {
  const { config, tempRoot } = lane;
  const files = installFiles(lane);
  await pollUntil({ reason: "another worker's install", timeoutMs: config.timeouts.installMs }, () =>
    takeLock(files.lock),
  );
  try {
    const made = await findInstall(lane);
    if (made) return made;
    requireInstallable(config);
    const sandbox = await Sandbox.create(tempRoot, { env: config.env, tracer });
    // Noted first, so that stage 6 also judges what a failed install left.
    await writeJson(files.note, { sandbox: sandbox.root });
    const installation = await install(sandbox, toInstallRequest(config));
    await adoptInstall(lane, sandbox, installation);
    return installation;
  } finally {
    await rmdir(files.lock);
  }
}

/** Stage 6 for the install itself: what its scripts left, and what was written to the prefix since. */
export async function tearDownInstall(lane: Lane, tracer: Tracer): Promise<void> {
  const files = installFiles(lane);
  if (!existsSync(files.note)) return;
  const { sandbox: root, installation, ended } = await readJsonInput(files.note, noteSchema);
  const installed = installation
    ? await readJsonInput(files.snapshot, z.record(z.string(), z.string()))
    : undefined;
  const sandbox = new Sandbox(lane.tempRoot, root, { allow: lane.config.layout.allow, tracer });
  await tearDown(sandbox, { stopMs: lane.config.timeouts.stopMs, installed, ended });
}
