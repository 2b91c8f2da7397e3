// The two forms in which npm itself installs the packed packages.
import path from 'node:path';
import { CheckFailure } from '../../core/errors.ts';
import { fitsRange, listDependencies, suitsThisMachine } from '../manifest.ts';
import { execNpm, installArgs, type Job } from '../npm/client.ts';
import type { NpmLog } from '../npm/debug-log.ts';
import { npmFailure, unreachable } from '../npm/failure.ts';
import type { PackedPackage } from '../pack/pack.ts';
import type { InstallLogs } from '../proof/origin.ts';
import { openOrigin, type Origin } from '../registry/origin.ts';
import { startVerdaccio } from '../registry/verdaccio.ts';
import { isSealed, parseSpec } from '../schema.ts';

/** npm starts up while this much is uploaded. For more it would wait so long that it might give up. */
const OVERLAP_BYTES = 32 * 1024 * 1024;

/** A way to get packed packages into the prefix. It is opened before the packing, so that it can start up meanwhile. */
export interface Form {
  deliver(packages: readonly PackedPackage[]): Promise<InstallLogs>;
  /** Checks of the form itself, run once the install is proved. */
  afterwards?(): Promise<void>;
  close?(): Promise<void>;
}

async function npmInstall(
  job: Job,
  origin: Origin,
  packages: readonly PackedPackage[],
  specs: string[],
  cwd?: string,
): Promise<NpmLog> {
  const result = await execNpm(job, origin, installArgs(job, specs), cwd);
  if (result.code === 0) return result.log;
  const { gateway } = origin;
  for (const [registry, why] of gateway?.unreached ?? [])
    throw unreachable('npm install', `${new URL(registry).host} gave no answer (${why})`, why);
  const wanted =
    /(?:404 .*'(?=[^']+'[^']*$)|No matching version found for )([^'\n]+?)\.?(?:'|$)/m.exec(
      result.stderr,
    )?.[1] ?? '';
  const { name, range = '*' } = parseSpec(wanted);
  // npm's message would wrongly suggest that a registry should have it.
  if (isSealed(job.request, name)) {
    throw new CheckFailure(
      `${wanted} is in scope, but it is not among the packed packages, and no registry may supply it.`,
      {
        fix: 'A third-party package or an alias asks for it. Add it to the entry packages, in a version that fits, or to "external".',
        command: result.commandLine,
      },
    );
  }
  const packed = packages.find((one) => one.name === name);
  if (!gateway || !packed || fitsRange(packed.version, range) || gateway.releases.includes(wanted))
    throw npmFailure('npm install', result);
  // A third party needs another release of a package under test, which a user's install takes from the registry too.
  gateway.releases.push(wanted);
  return npmInstall(job, origin, packages, specs, cwd);
}

/** A private package travels only inside the one that bundles it. */
const isPublished = ({ manifest }: PackedPackage): boolean => !manifest.private;

/** As users install: only the entry packages are named, and npm finds the others in a registry. */
export function throughVerdaccio(job: Job): Form {
  const registry = startVerdaccio(job);
  return {
    async deliver(all) {
      const packages = all.filter(isPublished);
      await using route = await openOrigin(job, packages, { ...registry, url: await registry.url() });
      const specs = packages
        .filter(({ name }) => job.request.packages.includes(name))
        .map(({ name, version }) => `${name}@${version}`);
      const seeding = registry.seed(packages);
      if (packages.reduce((sum, { bytes }) => sum + bytes, 0) > OVERLAP_BYTES) await seeding;
      const installing = npmInstall(job, route, packages, specs);
      await Promise.allSettled([seeding, installing]);
      // A failed upload is the cause of whatever npm says.
      await seeding;
      const npm = await installing;
      const requestLog = await route.readRequests();
      return { title: 'loopback Verdaccio', origin: route.origin, carrier: 'registry', npm, requestLog };
    },
    close: registry.stop,
  };
}

/** npm refuses a package for another OS when it is named outright. */
export function forThisMachine({ request }: Job, packages: readonly PackedPackage[]): PackedPackage[] {
  return packages
    .filter(isPublished)
    .filter(({ name, manifest }) => request.packages.includes(name) || suitsThisMachine(manifest));
}

/** No registry holds the packages: npm is handed every tarball at once. */
export function fromTarballs(job: Job): Form {
  return {
    async deliver(all) {
      const packages = forThisMachine(job, all);
      // Relative, to keep Windows's command line short. Without "./", npm would read a GitHub shorthand.
      const files = new Map(packages.map(({ name, tarball }) => [name, `./${path.basename(tarball)}`]));
      // npm looks for an aliased sibling under its alias, so it has to be there too.
      const aliases = packages
        .flatMap(({ manifest }) => listDependencies(manifest))
        .filter(
          ({ name, folder, range }) =>
            name !== folder && packages.some((one) => one.name === name && fitsRange(one.version, range)),
        )
        .map(({ name, folder }) => `${folder}@file:${files.get(name) ?? ''}`);
      const specs = [...files.values(), ...new Set(aliases)];
      await using route = await openOrigin(job, all.filter(isPublished));
      const npm = await npmInstall(job, route, packages, specs, path.dirname(all[0]?.tarball ?? ''));
      const requestLog = await route.readRequests();
      return { title: 'the tarballs', origin: route.origin, carrier: 'files', npm, requestLog };
    },
  };
}
