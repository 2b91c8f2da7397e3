import type { Platform, Source } from '../platform/schema.ts';

/** What stage 1 needs to know of a platform. */
export interface InstallRequest extends Source {
  timeoutMs: number;
}

export function installRequestOf(platform: Platform): InstallRequest {
  const { workspace, tarballs, scopes, install, timeouts } = platform;
  const services = [platform.observer, platform.consoleWeb, platform.cluster.standIn];
  const packages = [
    ...new Set([...platform.packages, ...services.flatMap((service) => service?.package ?? [])]),
  ];
  return { workspace, tarballs, scopes, packages, install, timeoutMs: timeouts.installMs };
}
