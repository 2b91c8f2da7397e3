import satisfies from 'semver/functions/satisfies.js';
import { requireToken } from '../install/npm/route.ts';
import type { RoutedSettings } from '../install/schema.ts';
import type { LaneConfig } from '../config/schema.ts';
import { Blocked } from '../core/errors.ts';

/** The platform runs on the Node that runs the lane. */
export function requireNode({ name, node }: LaneConfig, version = process.versions.node): void {
  if (node && !satisfies(version, node, { includePrerelease: true })) {
    throw new Blocked(
      `${name} needs Node ${node}, and this is Node ${version}.`,
      `Run the lane with Node ${node}, or change "node" in the config.`,
    );
  }
}

export function requireRoute({ install }: LaneConfig): RoutedSettings {
  if (install.routed) return install.routed;
  throw new Blocked(
    'This lane installs a published release, and the config names no registry for it.',
    'Set install.routed.registry.',
  );
}

/** What would block stage 1, known before anything is started. */
export function requireInstallable(config: LaneConfig): void {
  requireNode(config);
  if (config.install.mode === 'routed') requireToken(requireRoute(config));
}
