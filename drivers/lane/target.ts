import type { Tracer } from '../checks/tracer.ts';
import type { Installation } from '../install/installation.ts';
import type { Target } from '../run/cli.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { declaredFiles } from '../teardown/files.ts';
import type { Lane } from './shared-install.ts';

/** A fresh sandbox on the lane's install. */
export async function openTarget(
  { platform, site }: Lane,
  installation: Installation,
  tracer: Tracer,
): Promise<Target> {
  const sandbox = await Sandbox.create(site, {
    prefix: installation.prefix,
    env: platform.env,
    allow: declaredFiles(platform.layout),
    tracer,
  });
  return { platform, installation, sandbox, runs: [], turns: [] };
}
