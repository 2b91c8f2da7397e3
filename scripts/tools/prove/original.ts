import { existsSync } from 'node:fs';
import { install } from '../../../drivers/install/install.ts';
import type { Installation } from '../../../drivers/install/installation.ts';
import { openJob } from '../../../drivers/install/npm/client.ts';
import { checkPack } from '../../../drivers/install/pack/pack.ts';
import type { StampedPackage } from '../../../drivers/install/pack/stamped.ts';
import { toInstallRequest } from '../../../drivers/install/request.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import type { TempRoot } from '../../../drivers/core/sandbox/temp-root.ts';
import { changesBetween, hashFile, snapshotTree, type Snapshot } from '../../../drivers/core/files.ts';

/** The healthy platform, of which every control gets a copy. */
export interface Original {
  installation: Installation;
  /** None for a routed install. */
  packages: StampedPackage[];
  /** What differs now from when it was installed. */
  changes(): Promise<string[]>;
}

export async function installOriginal(tempRoot: TempRoot, config: LaneConfig): Promise<Original> {
  const sandbox = await Sandbox.create(tempRoot, { env: config.env });
  const request = toInstallRequest(config);
  const installation = await install(sandbox, request);
  const { mode, installer } = request.install;
  const survey = (): Promise<StampedPackage[]> =>
    mode === 'routed'
      ? Promise.resolve([])
      : checkPack(openJob(sandbox, { ...request, install: { ...request.install, packScripts: false } }));
  const fingerprint = async (packages: readonly StampedPackage[]): Promise<Snapshot> => {
    const scripts = [installer.posix, installer.windows].filter(existsSync);
    const installed = Object.entries(await snapshotTree(installation.prefix));
    return Object.fromEntries([
      ...packages.flatMap(({ name, entries }) =>
        entries.map((entry) => [`${name}/${entry.path}`, entry.sha256] as const),
      ),
      ...(await Promise.all(scripts.map(async (file) => [file, await hashFile(file)] as const))),
      ...installed.map(([file, state]) => [`prefix/${file}`, state] as const),
    ]);
  };
  const packages = await survey();
  const before = await fingerprint(packages);
  return {
    installation,
    packages,
    changes: async () =>
      changesBetween(before, await fingerprint(await survey())).map(
        ({ file, change }) => `${file} (${change})`,
      ),
  };
}
