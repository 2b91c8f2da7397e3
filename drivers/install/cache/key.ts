import { readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { sha256 } from '../../core/files.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import { ownFile } from '../../core/own-files.ts';
import type { Job } from '../npm/client.ts';
import type { StampedPackage } from '../pack/stamped.ts';

const npmManifest = z.object({ name: z.literal('npm'), version: z.string() });

/** From its manifest, which saves a start of npm, unless a version manager's shim hides that. */
async function npmVersion({ sandbox, npm, request }: Job): Promise<string> {
  const manifest = parseJson(
    (await readTextIfPresent(path.join(npm.root, 'package.json'))) ?? '',
    npmManifest,
  );
  if (manifest.ok) return manifest.value.version;
  return (await sandbox.exec([npm.executable, '--version'], { timeoutMs: request.timeoutMs })).stdout;
}

/** Of all that decides what ends up in the prefix, except what third-party ranges resolve to today. */
export async function cacheKey(job: Job, packages: readonly StampedPackage[]): Promise<string> {
  const { mode, installScripts } = job.request.install;
  return sha256(
    JSON.stringify({
      framework: readFileSync(ownFile('package.json'), 'utf8'),
      host: [process.platform, process.arch, process.version, await npmVersion(job)],
      install: [mode, installScripts, job.request.scopes, job.request.packages, job.sandbox.ownEnv],
      registries: Object.entries(await job.settings()).filter(([key]) => /(registry|nodedir)$/.test(key)),
      // The manifest is among the entries, with its stamp.
      packages: packages.map(({ entries }) =>
        entries.map((entry) => [entry.path, entry.executable, entry.sha256]),
      ),
    }),
  );
}
