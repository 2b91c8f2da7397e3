import { CHECK_IDS, stageOf, type CheckId } from '../checks/catalog.ts';
import type { InstallSettings } from '../platform/install-schema.ts';
import type { Platform } from '../platform/schema.ts';
import { secretVariables } from './secrets.ts';

/** True for a check that must hold, or the reason why it does not apply. Any other check counts only if it runs. */
export type CheckPlan = Partial<Record<CheckId, true | string>>;

function required(ids: readonly CheckId[]): CheckPlan {
  return Object.fromEntries(ids.map((id) => [id, true]));
}

export function installChecks({ mode, commit }: InstallSettings): CheckPlan {
  return {
    ...required(['install.npm', 'install.complete', 'install.origin', 'install.files']),
    'install.pack': mode !== 'routed' || 'install.mode is "routed", so the packages are published already',
    'install.stamp':
      mode !== 'routed' || commit !== undefined || 'install.mode is "routed", and install.commit is not set',
    'install.refusal': mode === 'installer' || `install.mode is "${mode}", which runs no installer`,
  };
}

export function laneChecks(platform: Platform): CheckPlan {
  return {
    ...installChecks(platform.install),
    ...required(CHECK_IDS.filter((id) => stageOf(id) !== 'install')),
    'teardown.secrets':
      secretVariables(platform).length > 0 || 'the lane uses no credential, and secretEnv is empty',
  };
}

export function smokeChecks({ install }: { install: InstallSettings }): CheckPlan {
  const ui = CHECK_IDS.filter((id) => stageOf(id) === 'ui');
  return {
    ...installChecks(install),
    ...required(['install.bins', 'create.run', 'dispatch.iterate', 'dispatch.output']),
    ...required(['journal.valid', 'journal.state', 'journal.replay', 'teardown.processes', 'teardown.files']),
    ...Object.fromEntries(ui.map((id) => [id, 'a smoke test opens no browser'])),
  };
}
