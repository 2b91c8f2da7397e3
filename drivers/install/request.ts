import type { Source } from './schema.ts';

/** What stage 1 needs to know of a platform. */
export interface InstallRequest extends Source {
  timeoutMs: number;
}

/** The part of a lane's config that decides what is installed. */
interface InstallConfig extends Source {
  timeouts: { installMs: number };
  surfaces: readonly { server?: { package: string } }[];
  cluster: { standIn?: { package: string } };
}

export function toInstallRequest(config: InstallConfig): InstallRequest {
  const { workspace, tarballs, scopes, external, install, timeouts } = config;
  const services = [...config.surfaces.map(({ server }) => server), config.cluster.standIn];
  const packages = [
    ...new Set([...config.packages, ...services.flatMap((service) => service?.package ?? [])]),
  ];
  return { workspace, tarballs, scopes, external, packages, install, timeoutMs: timeouts.installMs };
}
