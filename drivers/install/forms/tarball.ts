import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { suitsThisMachine } from '../manifest.ts';
import { npmInstall, type Job } from '../npm/client.ts';
import type { PackedPackage } from '../pack/pack.ts';
import { serveRefusals } from '../registry/loopback-server.ts';
import type { Form } from './form.ts';

/** npm refuses a package for another OS when it is named outright. */
export function forThisMachine({ request }: Job, packages: readonly PackedPackage[]): PackedPackage[] {
  return packages.filter(
    ({ name, manifest }) => request.packages.includes(name) || suitsThisMachine(manifest),
  );
}

/** No registry holds the scope: npm is handed every tarball at once. */
export function fromTarballs(job: Job): Form {
  return {
    async deliver(packages) {
      await using refusals = await serveRefusals(job.sandbox);
      const files = forThisMachine(job, packages).map(({ tarball }) => tarball);
      // Short, for Windows's command line; with "./", or npm reads a GitHub shorthand.
      const specs = files.map((file) => `./${path.basename(file)}`);
      const npm = await npmInstall(job, { origin: refusals.url }, specs, path.dirname(files[0] ?? ''));
      const requestLog = await readFile(refusals.requestLog, 'utf8');
      return { title: 'the tarballs', origin: refusals.url, carrier: 'files', npm, requestLog };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
