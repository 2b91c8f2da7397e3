import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { dependenciesOf, suitsThisMachine } from '../manifest.ts';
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

function specsOf(packages: readonly PackedPackage[]): string[] {
  // Short, for Windows's command line; with "./", or npm reads a GitHub shorthand.
  const files = new Map(packages.map(({ name, tarball }) => [name, `./${path.basename(tarball)}`]));
  // npm looks for an aliased sibling under its alias, so it has to be there too.
  const aliases = packages
    .flatMap(({ manifest }) => dependenciesOf(manifest))
    .filter(({ name, folder }) => name !== folder && files.has(name))
    .map(({ name, folder }) => `${folder}@file:${files.get(name) ?? ''}`);
  return [...files.values(), ...new Set(aliases)];
}

/** No registry holds the scope: npm is handed every tarball at once. */
export function fromTarballs(job: Job): Form {
  return {
    async deliver(packages) {
      await using refusals = await serveRefusals(job.sandbox);
      const specs = specsOf(forThisMachine(job, packages));
      const npm = await npmInstall(
        job,
        { origin: refusals.url },
        specs,
        path.dirname(packages[0]?.tarball ?? ''),
      );
      const requestLog = await readFile(refusals.requestLog, 'utf8');
      return { title: 'the tarballs', origin: refusals.url, carrier: 'files', npm, requestLog };
    },
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
