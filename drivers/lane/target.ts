import type { Tracer } from '../core/tracer.ts';
import type { Installation } from '../install/installation.ts';
import type { Target } from './chain/cli.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import { declaredFiles } from '../teardown/teardown.ts';
import type { Lane } from './shared-install.ts';

/** A fresh sandbox on the lane's install. */
export async function openTarget(
  { config, tempRoot }: Lane,
  installation: Installation,
  tracer: Tracer,
): Promise<Target> {
  const sandbox = await Sandbox.create(tempRoot, {
    prefix: installation.prefix,
    env: config.env,
    allow: declaredFiles(config.layout),
    tracer,
  });
  return { config, installation, sandbox, runs: [], turns: [] };
}
