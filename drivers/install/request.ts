import type { LaneConfig, Source } from '../config/schema.ts';

/** What stage 1 needs to know of a platform. */
export interface InstallRequest extends Source {
  timeoutMs: number;
}

export function toInstallRequest(config: LaneConfig): InstallRequest {
  const { workspace, tarballs, scopes, install, timeouts } = config;
  const services = [config.observer, config.consoleWeb, config.cluster.standIn];
  const packages = [
    ...new Set([...config.packages, ...services.flatMap((service) => service?.package ?? [])]),
  ];
  return { workspace, tarballs, scopes, packages, install, timeoutMs: timeouts.installMs };
}
