import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { STAMP_FIELD } from '../../install/manifest.ts';
import type { StampedPackage } from '../../install/pack/stamped.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { writeJson } from '../../core/json.ts';
import { applyPatch } from './patch.ts';
import type { Fault } from './schema.ts';

/** Makes a workspace of the packages as they are packed, patches it, and returns the platform that installs it. */
export async function patchedSource(
  config: LaneConfig,
  packages: readonly StampedPackage[],
  { patches, mode }: Pick<Fault, 'patches' | 'mode'>,
  root: string,
): Promise<LaneConfig> {
  const dirOf = (name: string): string => path.join(root, 'packages', name);
  for (const { name, dir, entries, manifest } of packages) {
    for (const entry of entries) {
      const to = path.join(dirOf(name), entry.path);
      await mkdir(path.dirname(to), { recursive: true });
      await (entry.content ? writeFile(to, entry.content) : copyFile(path.join(dir, entry.path), to));
    }
    await writeJson(path.join(dirOf(name), 'package.json'), {
      ...manifest,
      [STAMP_FIELD]: undefined,
      gitHead: undefined,
    });
  }
  await writeJson(path.join(root, 'package.json'), { private: true, workspaces: ['packages/*/*'] });
  const installer = { ...config.install.installer };
  for (const kind of ['posix', 'windows'] as const) {
    const copy = path.join(root, path.basename(installer[kind]));
    if (existsSync(installer[kind])) await copyFile(installer[kind], copy);
    installer[kind] = copy;
  }
  for (const patch of patches) {
    if (patch.package && !existsSync(dirOf(patch.package)))
      throw new UsageError(`The patch names ${patch.package}, which is not packed.`);
    await applyPatch(patch.package ? dirOf(patch.package) : root, patch);
  }
  // The pack scripts have run already, and the copy is no checkout of any commit.
  const install = {
    ...config.install,
    mode: mode ?? config.install.mode,
    installer,
    packScripts: false,
    cache: undefined,
    commit: undefined,
  };
  return { ...config, workspace: root, tarballs: undefined, install };
}
