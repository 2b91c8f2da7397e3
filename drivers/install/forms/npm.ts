// The two forms in which npm itself installs the packed packages.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { listDependencies, suitsThisMachine } from '../manifest.ts';
import { npmInstall, type Job } from '../npm/client.ts';
import type { PackedPackage } from '../pack/pack.ts';
import type { InstallLogs } from '../proof/origin.ts';
import { serveRefusals } from '../registry/loopback-server.ts';
import { startVerdaccio } from '../registry/verdaccio.ts';

/** npm starts up while this much is uploaded. For more it would wait so long that it might give up. */
const OVERLAP_BYTES = 32 * 1024 * 1024;

/** A way to get packed packages into the prefix. It is opened before the packing, so that it can start up meanwhile. */
export interface Form {
  deliver(packages: readonly PackedPackage[]): Promise<InstallLogs>;
  /** Checks of the form itself, run once the install is proved. */
  afterwards?(): Promise<void>;
  close?(): Promise<void>;
}

/** As users install: only the entry packages are named, and npm finds the others in a registry. */
export function throughVerdaccio(job: Job): Form {
  const registry = startVerdaccio(job);
  return {
    async deliver(packages) {
      const origin = await registry.url();
      const specs = packages
        .filter(({ name }) => job.request.packages.includes(name))
        .map(({ name, version }) => `${name}@${version}`);
      const seeding = registry.seed(packages);
      if (packages.reduce((sum, { bytes }) => sum + bytes, 0) > OVERLAP_BYTES) await seeding;
      const installing = npmInstall(job, { origin }, specs);
      await Promise.allSettled([seeding, installing]);
      // A failed upload is the cause of whatever npm says.
      await seeding;
      const npm = await installing;
      const requestLog = (await readFile(registry.requestLog, 'utf8')).replace(/^PUT .*\n/gm, '');
      return { title: 'loopback Verdaccio', origin, carrier: 'registry', npm, requestLog };
    },
    close: registry.stop,
  };
}

/** npm refuses a package for another OS when it is named outright. */
export function forThisMachine({ request }: Job, packages: readonly PackedPackage[]): PackedPackage[] {
  return packages.filter(
    ({ name, manifest }) => request.packages.includes(name) || suitsThisMachine(manifest),
  );
}

/** No registry holds the scope: npm is handed every tarball at once. */
export function fromTarballs(job: Job): Form {
  return {
    async deliver(all) {
      const packages = forThisMachine(job, all);
      // Relative, to keep Windows's command line short. Without "./", npm would read a GitHub shorthand.
      const files = new Map(packages.map(({ name, tarball }) => [name, `./${path.basename(tarball)}`]));
      // npm looks for an aliased sibling under its alias, so it has to be there too.
      const aliases = packages
        .flatMap(({ manifest }) => listDependencies(manifest))
        .filter(({ name, folder }) => name !== folder && files.has(name))
        .map(({ name, folder }) => `${folder}@file:${files.get(name) ?? ''}`);
      const specs = [...files.values(), ...new Set(aliases)];
      await using refusals = await serveRefusals(job.sandbox);
      const origin = refusals.url;
      const npm = await npmInstall(job, { origin }, specs, path.dirname(all[0]?.tarball ?? ''));
      const requestLog = await readFile(refusals.requestLog, 'utf8');
      return { title: 'the tarballs', origin, carrier: 'files', npm, requestLog };
    },
  };
}
