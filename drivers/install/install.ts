import pLimit from 'p-limit';
import { check } from '../checks/tracer.ts';
import { os } from '../os/index.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { count } from '../support/text.ts';
import type { Installation } from './installation.ts';
import { locateNpm } from './npm/locate.ts';
import { npmInstall } from './npm/npm-install.ts';
import { writeNpmrc } from './npm/npmrc.ts';
import { readUserSettings } from './npm/user-settings.ts';
import { survey, writeTarballs } from './pack/pack.ts';
import { findInScope } from './proof/installed.ts';
import { describeStamp, requireStamps } from './proof/stamps.ts';
import { upload } from './registry/upload.ts';
import { startVerdaccio } from './registry/verdaccio.ts';
import type { InstallRequest } from './request.ts';

/** Stage 1: packs the source, installs it into the sandbox's prefix, and proves what arrived. */
export async function install(sandbox: Sandbox, request: InstallRequest): Promise<Installation> {
  const { tracer, prefix } = sandbox;
  const npm = locateNpm();
  await using registry = startVerdaccio(sandbox, request.timeoutMs);

  const { packages } = await check(
    tracer,
    'install.pack',
    async () => {
      const found = await survey(sandbox, npm, request);
      return { ...found, packages: await writeTarballs(found.packages, sandbox.scratchPath('tarballs')) };
    },
    ({ packages: packed, warnings }) => ({
      note: `packed ${count(packed.length, 'package')}`,
      warnings,
      facts: {
        packages: packed.map(({ name, version, stamp, integrity }) => ({
          name,
          version,
          ...stamp,
          integrity,
        })),
      },
    }),
  );

  await check(
    tracer,
    'install.npm',
    async () => {
      const settings = await readUserSettings(npm, request.workspace ?? process.cwd(), request.scopes);
      const env = await writeNpmrc(sandbox, {
        ...settings,
        registry: request.install.registry ?? settings.registry,
      });
      const origin = await registry.url();
      await pLimit(4).map(packages, (packed) => upload(packed, origin));
      const specs = packages
        .filter(({ name }) => request.packages.includes(name))
        .map(({ name, version }) => `${name}@${version}`);
      await npmInstall(sandbox, request, { npm, env, origin, specs });
    },
    () => ({ note: 'installed through loopback Verdaccio', facts: { mode: request.install.mode } }),
  );

  await check(
    tracer,
    'install.stamp',
    () => {
      const copies = findInScope(os.prefixLayout(prefix).modules, request.scopes);
      requireStamps(copies, packages, request.packages);
      return Promise.resolve(copies);
    },
    (copies) => ({
      note: `${count(copies.length, 'installed copy', 'installed copies')} stamped with ${packages[0] ? describeStamp(packages[0].stamp) : ''}`,
    }),
  );
  return { prefix };
}
