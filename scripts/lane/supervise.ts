import type { Stage } from '../../drivers/checks/catalog.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../drivers/lane/prerequisites.ts';
import { ProblemError } from '../../drivers/support/errors.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import { browserFor } from '../setup/downloaded-browser.ts';
import { planRun, type Plan, type RunFlags } from './plan.ts';
import { playLane } from './play.ts';
import { recorded, type Recording } from './recorded.ts';
import { selectsTests } from './selection.ts';

async function runLane(plan: Plan, recording: Recording): Promise<Findings> {
  let stage: Stage = 'install';
  try {
    requireInstallable(plan.platform);
    stage = 'ui';
    const browser = await browserFor(plan.platform);
    stage = 'install';
    await using site = await openSite();
    return await playLane(plan, { ...recording, site, browser });
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return { records: [], problems: [{ ...error.problem, stage }] };
  }
}

/** `platform-e2e run`. Returns the exit code. */
export async function superviseLane(flags: RunFlags, playwrightArgs: string[]): Promise<number> {
  const plan = await planRun(flags, playwrightArgs);
  const { lane, platform, reproduce } = plan;
  const partial = selectsTests(playwrightArgs);
  return recorded(
    {
      subject: { command: 'run', lane, platform: platform.name, rehearsal: false, partial, playwrightArgs },
      checks: laneChecks(platform),
      reproduce,
      flags,
    },
    (recording) => runLane(plan, recording),
  );
}
