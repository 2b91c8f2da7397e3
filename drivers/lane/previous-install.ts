// Stage 1 for the version that a lane upgrades from.
import path from 'node:path';
import type { LaneConfig } from '../config/schema.ts';
import { isRelease } from '../config/upgrade.ts';
import { ProblemError, toProblem, UsageError } from '../core/errors.ts';
import { isDirectory } from '../core/files.ts';
import { readJsonInput } from '../core/json.ts';
import { list } from '../core/text.ts';
import { check, type Tracer } from '../core/tracer.ts';
import { packageDir, type Installation } from '../install/installation.ts';
import { manifestSchema } from '../install/manifest.ts';
import { readTarballFolder } from '../install/source/tarball-folder.ts';
import { findInstall, sharedInstall, type Lane } from './shared-install.ts';

/** The config that installs the old version. That needs no UI, and a folder may lack the packages that came later. */
export async function planPrevious(config: LaneConfig): Promise<LaneConfig> {
  const { upgradeFrom: source, install } = config;
  if (source === undefined)
    throw new UsageError(
      'The fixture "previous" needs a version to upgrade from.',
      "Pass --upgrade-from, or give the test needs('@needs-upgrade').",
    );
  const old = {
    ...config,
    workspace: undefined,
    surfaces: [],
    cluster: { ...config.cluster, standIn: undefined },
  };
  if (isRelease(source)) {
    if (!install.routed)
      throw new UsageError(
        `Cannot upgrade from ${source}: the config names no registry that has it.`,
        'Set install.routed.registry, or give a folder of tarballs.',
      );
    const routed = { ...install.routed, version: source };
    return { ...old, install: { ...install, mode: 'routed', routed, commit: undefined } };
  }
  if (!(await isDirectory(source)))
    throw new UsageError(
      `Cannot upgrade from ${source}: it is not a folder.`,
      'Give a folder of tarballs, an exact version such as 1.2.3, or "latest".',
    );
  const tarballs = await readTarballFolder(source);
  if (!config.packages.some((name) => tarballs.has(name)))
    throw new UsageError(
      `Cannot upgrade from ${source}: it has none of the entry packages ${list(config.packages)}.`,
      `Pack the old version of those into it. It has ${list([...tarballs.keys()])}.`,
    );
  // An installer script and a registry belong to the new version.
  const mode = install.mode === 'tarball' ? 'tarball' : 'verdaccio';
  const packages = config.packages.filter((name) => tarballs.has(name));
  return { ...old, tarballs: source, packages, install: { ...install, mode, commit: undefined } };
}

/** The old version is installed as a lane of its own, under a name that no config can give. */
export function toPreviousLane(lane: Lane): Lane {
  return { ...lane, name: `${lane.name}.previous` };
}

/** The lane's one install of the old version. Its proofs say nothing of the new one, so they are recorded as one check. */
export async function installPrevious(lane: Lane, tracer: Tracer): Promise<Installation> {
  const made = await findInstall(toPreviousLane(lane));
  if (made) return made;
  const config = await planPrevious(lane.config);
  const obtain = async (): Promise<[Installation, { name: string; version: string }[]]> => {
    const installation = await sharedInstall(
      { ...toPreviousLane(lane), config },
      { ...tracer, record: () => undefined },
    ).catch((error: unknown) => {
      const { kind, message, ...details } = toProblem(error);
      // The version under test is not to blame.
      throw new ProblemError({
        ...details,
        kind: kind === 'usage' ? kind : 'blocked',
        message: `The old version, ${config.upgradeFrom ?? ''}, was not installed. ${message}`,
      });
    });
    const packages = config.packages.map(async (name) => {
      const file = path.join(packageDir(installation, name), 'package.json');
      return { name, version: (await readJsonInput(file, manifestSchema)).version ?? '' };
    });
    return [installation, await Promise.all(packages)];
  };
  const [installation] = await check(tracer, 'install.npm', obtain, ([, packages]) => ({
    note: `installed ${list(packages.map(({ name, version }) => `${name}@${version}`))} to upgrade from`,
    facts: { upgradeFrom: { source: config.upgradeFrom, packages } },
  }));
  return installation;
}
