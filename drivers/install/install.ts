import path from 'node:path';
import { os } from '../core/os/index.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { UsageError } from '../core/errors.ts';
import { installFromSource } from './from-source.ts';
import type { Installation } from './installation.ts';
import { openJob } from './npm/client.ts';
import type { InstallRequest } from './request.ts';

/** Stage 1: installs the packages into the sandbox's prefix, and proves what arrived and from where. */
export async function install(sandbox: Sandbox, request: InstallRequest): Promise<Installation> {
  const { prefix } = sandbox;
  const { mode, routed, installer } = request.install;
  const job = openJob(sandbox, request);
  const modules =
    mode === 'installer' && installer.modules
      ? path.join(prefix, installer.modules)
      : os.prefixLayout(prefix).modules;
  if (mode !== 'routed') await installFromSource(job, mode, modules);
  else if (routed) await (await import('./routed/routed.ts')).installRouted(job, routed, modules);
  else throw new UsageError('install.routed.registry: is needed for a routed install.');
  return { prefix, modules };
}
