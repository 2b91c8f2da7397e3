// The two modes of the nightly matrix, and why a lane cannot run one.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { Blocked } from '../core/errors.ts';
import type { LaneConfig } from './schema.ts';

/** What `dispatch.via` must be, for a real harness to run under each name. */
export const MATRIX_MODES = new Map([
  ['vanilla-ni', 'launcher'],
  ['bp-bridged-hooks', 'plugin'],
]);

/** What the platform lacks for this lane's dispatch, as a sentence. */
export function whyNoMode({ name, dispatch, agent }: LaneConfig, mode = ''): string | undefined {
  const [{ via, launcher }, { harness }, wanted] = [dispatch, agent, MATRIX_MODES.get(mode)];
  if (!harness) return undefined;
  if (wanted && via !== wanted) return `The config has no mode ${mode} with "via": "${wanted}".`;
  if (via !== 'launcher' && via !== 'plugin') return undefined;
  if (!launcher?.harnesses[harness.id]) return `The launcher of ${name} does not start ${harness.title}.`;
  if (via === 'plugin' && !launcher.plugin?.harnesses[harness.id])
    return `The config of ${name} has no plugin for ${harness.title}.`;
  return undefined;
}

export function requireMode(config: LaneConfig, mode?: string): void {
  const { dispatch, agent, workspace } = config;
  const why = whyNoMode(config, mode);
  if (why)
    throw new Blocked(why, 'Describe it in dispatch.launcher and dispatch.modes, as docs/live.md shows.');
  if (!agent.harness && (dispatch.via === 'launcher' || dispatch.via === 'plugin'))
    throw new Blocked(
      "This mode starts a harness's own program, and the mock agent has none.",
      'Add --rehearse, or --harness with its credential.',
    );
  const files = dispatch.via === 'plugin' ? dispatch.launcher?.plugin?.files : undefined;
  if (files && !(workspace && existsSync(path.join(workspace, files))))
    throw new Blocked(
      `The plugin is installed from ${files}, which is not in ${workspace ?? 'any workspace'}.`,
      "Build the platform's plugins, and set workspace to that checkout.",
    );
}
