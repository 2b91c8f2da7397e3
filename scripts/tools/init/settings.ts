import { babysitter } from '../../../drivers/platforms/babysitter/presets.ts';
import { fabric } from '../../../drivers/platforms/babysitter/fabric.ts';
import type { PlatformConfig } from '../../../drivers/config/resolve.ts';
import { list } from '../../../drivers/core/text.ts';
import type { Survey } from './survey.ts';

export const TEST_DIR = 'e2e-tests/platform';

export interface Proposal {
  config: PlatformConfig;
  /** What was guessed, for a person to check. */
  notes: string[];
}

/** Some names in a preset are inferred, so each is held against the packages. */
function fromPreset(preset: 'babysitter' | 'fabric', { bins }: Survey): Proposal {
  const { packages, orchestrator, observer, dispatch, scopes } = { babysitter, fabric }[preset];
  const config: PlatformConfig = { preset, workspace: '.', testDir: TEST_DIR };
  const notes: string[] = [];
  const instead = (bin: string, owner = '', field: string): string | undefined => {
    if ([...bins.values()].flat().includes(bin)) return undefined;
    const [other] = bins.get(owner) ?? [];
    notes.push(`No package has the bin "${bin}"${other ? `, so "${other}" is used` : ''}. Check ${field}.`);
    return other;
  };

  const bin = instead(orchestrator.bin, packages[0], 'orchestrator.bin');
  if (bin) config.orchestrator = { bin };
  const [harnessBin, ...args] = dispatch.harness.command;
  const harness = instead(harnessBin, packages[1], 'dispatch.harness.command');
  if (harness) config.dispatch = { harness: { command: [harness, ...args] } };
  if (!bins.has(observer.package)) {
    const other = [...bins.keys()].find(
      (name) => name.startsWith(`${scopes.join()}/`) && name.includes('observer'),
    );
    if (other) config.observer = { package: other };
    else config.stages = ['install', 'create', 'dispatch', 'journal', 'teardown'];
    notes.push(
      `There is no ${observer.package}, so ${other ? `${other} is used. Check observer.command` : 'the stage "ui" is left out'}.`,
    );
  }
  return { config, notes };
}

export function proposeConfig(survey: Survey): Proposal {
  const { name, scopes, entries, bins, unscoped } = survey;
  const preset = [babysitter, fabric].find(({ packages }) => packages.every((one) => bins.has(one)));
  if (preset) return fromPreset(preset === fabric ? 'fabric' : 'babysitter', survey);
  return {
    config: {
      name,
      workspace: '.',
      scopes,
      packages: entries,
      stages: ['install', 'teardown'],
      testDir: TEST_DIR,
    },
    notes: [
      'No preset matches, so the lane is install, your spec, teardown. For more stages, see docs/other-platforms.md in the package.',
      ...(unscoped.length ? [`Left out, since only a scope can be routed: ${list(unscoped)}.`] : []),
    ],
  };
}
