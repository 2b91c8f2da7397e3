import { randomBytes } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { silentTracer } from '../core/tracer.ts';
import { installedCommand } from '../install/installation.ts';
import { sharedInstall, type Lane } from './shared-install.ts';
import { Target } from './chain/target.ts';
import type { PlatformSettings } from '../config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { startServer, startSurface } from './chain/servers.ts';
import type { ClusterSettings } from '../platforms/kradle/schema.ts';

const SECRET_VARIABLE = 'PLATFORM_E2E_STAND_IN_SECRET';

export function requireStandIn({ standIn }: ClusterSettings): NonNullable<ClusterSettings['standIn']> {
  if (standIn) return standIn;
  throw new UsageError('The cluster lane cannot be rehearsed: the config has no cluster.standIn.');
}

/** Installs and starts a stack for the lane to attach to. It ends with the temp root. Returns the settings that point at it. */
export async function startStandIn(lane: Lane): Promise<PlatformSettings['cluster']> {
  const { config } = lane;
  const standIn = requireStandIn(config.cluster);
  const target = await Target.open(lane, await sharedInstall(lane, silentTracer), silentTracer);
  const secret = (process.env[SECRET_VARIABLE] ??= randomBytes(18).toString('hex'));
  const kubeconfig = target.sandbox.scratchPath('kubeconfig');
  await writeFile(kubeconfig, '');
  const env = { ...standIn.env, KRADLE_TEST_AUTH_SECRET: secret, KUBECONFIG: kubeconfig };
  // A UI that the config reads by itself may know nothing of the stand-in's runs.
  const shipped = config.surfaces.filter(
    ({ pageObject, server }) => server && typeof pageObject === 'string',
  );
  const [web, ...urls] = await Promise.all([
    startServer(target, 'The stand-in for the cluster', { ...standIn, env }),
    ...shipped.map(async (surface) => [surface.name, (await startSurface(target, surface)).ready] as const),
  ]);
  const [kubectl] = await installedCommand(target.installation, [standIn.kubectl]);
  return {
    url: web.ready,
    urls: Object.fromEntries(urls),
    secretEnv: SECRET_VARIABLE,
    org: 'rehearsal',
    kubeconfig,
    kubectl,
  };
}
