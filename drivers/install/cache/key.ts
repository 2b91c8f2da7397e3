import { readFileSync } from 'node:fs';
import { sha256 } from '../../core/files.ts';
import { ownFile } from '../../core/own-files.ts';
import type { Job } from '../npm/client.ts';
import { readNpmVersion } from '../npm/locate.ts';
import type { StampedPackage } from '../pack/stamped.ts';

/** Of all that decides what ends up in the prefix, except what third-party ranges resolve to today. */
export async function cacheKey(job: Job, packages: readonly StampedPackage[]): Promise<string> {
  const { mode, installScripts } = job.request.install;
  return sha256(
    JSON.stringify({
      framework: readFileSync(ownFile('package.json'), 'utf8'),
      host: [process.platform, process.arch, process.version, await readNpmVersion(job.npm, job.sandbox)],
      install: [mode, installScripts, job.request.scopes, job.request.packages, job.sandbox.ownEnv],
      registries: Object.entries(await job.settings()).filter(([key]) => /(registry|nodedir)$/.test(key)),
      // The manifest is among the entries, with its stamp.
      packages: packages.map(({ entries }) =>
        entries.map((entry) => [entry.path, entry.executable, entry.sha256]),
      ),
    }),
  );
}
