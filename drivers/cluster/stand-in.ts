import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { silentTracer } from '../checks/tracer.ts';
import { installedCommand } from '../install/installation.ts';
import { sharedInstall, type Lane } from '../lane/shared-install.ts';
import { openTarget } from '../lane/target.ts';
import type { PlatformSettings } from '../platform/schema.ts';
import { UsageError } from '../support/errors.ts';
import { startConsole, startObserver, startServer } from '../ui/services.ts';
import type { ClusterSettings } from './schema.ts';

const SECRET_VARIABLE = 'PLATFORM_E2E_STAND_IN_SECRET';

export function requireStandIn({ standIn }: ClusterSettings): NonNullable<ClusterSettings['standIn']> {
  if (standIn) return standIn;
  throw new UsageError('The cluster lane cannot be rehearsed: the config has no cluster.standIn.');
}

/** Installs and starts a stack for the lane to attach to. It ends with the site. Returns the settings that point at it. */
export async function startStandIn(lane: Lane): Promise<PlatformSettings['cluster']> {
  const { platform } = lane;
  const standIn = requireStandIn(platform.cluster);
  const target = await openTarget(lane, await sharedInstall(lane, silentTracer), silentTracer);
  const secret = (process.env[SECRET_VARIABLE] ??= randomBytes(18).toString('hex'));
  const kubeconfig = target.sandbox.scratchPath('kubeconfig');
  await writeFile(kubeconfig, '');
  const env = { ...standIn.env, KRADLE_TEST_AUTH_SECRET: secret, KUBECONFIG: kubeconfig };
  const [web, observer, consoleWeb] = await Promise.all([
    startServer(target, 'The stand-in for the cluster', { ...standIn, env }),
    startObserver(target),
    platform.consoleWeb && startConsole(target, platform.consoleWeb),
  ]);
  const [kubectl] = await installedCommand(target.installation, [standIn.kubectl]);
  return {
    url: web.ready,
    observerUrl: observer.ready,
    consoleUrl: consoleWeb?.ready,
    secretEnv: SECRET_VARIABLE,
    org: 'rehearsal',
    kubeconfig,
    kubectl,
  };
}
