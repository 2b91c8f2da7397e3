import satisfies from 'semver/functions/satisfies.js';
import { requireToken } from '../install/routed/route.ts';
import type { RoutedSettings } from '../platform/install-schema.ts';
import type { Platform } from '../platform/schema.ts';
import { Blocked } from '../support/errors.ts';

/** The platform runs on the Node that runs the lane. */
export function requireNode({ name, node }: Platform, version = process.versions.node): void {
  if (node && !satisfies(version, node, { includePrerelease: true })) {
    throw new Blocked(
      `${name} needs Node ${node}, and this is Node ${version}.`,
      `Run the lane with Node ${node}, or change "node" in the config.`,
    );
  }
}

export function requireRoute({ install }: Platform): RoutedSettings {
  if (install.routed) return install.routed;
  throw new Blocked(
    'This lane installs a published release, and the config names no registry for it.',
    'Set install.routed.registry.',
  );
}

/** What would block stage 1, known before anything is started. */
export function requireInstallable(platform: Platform): void {
  requireNode(platform);
  if (platform.install.mode === 'routed') requireToken(requireRoute(platform));
}
