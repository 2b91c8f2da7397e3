import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Stage } from '../../drivers/checks/catalog.ts';
import { silentTracer } from '../../drivers/checks/tracer.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../drivers/lane/prerequisites.ts';
import { appendRecord, readRecords, type TestRef } from '../../drivers/lane/records.ts';
import { tearDownInstall, type Lane } from '../../drivers/lane/shared-install.ts';
import { ProblemError, toProblem, type Problem } from '../../drivers/support/errors.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import { findBrowser } from '../../drivers/ui/browser.ts';
import { Progress } from '../report/progress.ts';
import { downloadedBrowser } from '../setup/downloaded-browser.ts';
import { planRun, type Plan, type RunFlags } from './plan.ts';
import { recorded, type Recording } from './recorded.ts';
import { runnerProblem, saveRunnerLog, startRunner } from './runner.ts';
import { selectsTests, wantsRunnerOutput } from './selection.ts';

/** How long an interrupted Playwright gets to close its fixtures and write its report. */
const WIND_DOWN_MS = 4000;

const LANE_TEARDOWN: TestRef = {
  key: 'teardown',
  title: 'the install leaves nothing behind',
  housekeeping: true,
};

/** Runs whatever happened before it, and outside Playwright, which may be dead by now. */
async function finishLane(lane: Lane): Promise<void> {
  const { site } = lane;
  const test = LANE_TEARDOWN;
  let problem: Problem | undefined;
  try {
    await tearDownInstall(lane, {
      ...silentTracer,
      record: (result) => appendRecord(site, { type: 'check', test, result }),
    });
  } catch (error) {
    problem = toProblem(error);
  }
  appendRecord(site, { type: 'end', test, status: problem ? 'failed' : 'passed', durationMs: 0, problem });
}

async function runLane(plan: Plan, { out, terminal, interrupt }: Recording): Promise<Findings> {
  const { platform } = plan;
  let stage: Stage = 'install';
  try {
    requireInstallable(platform);
    stage = 'ui';
    const browser = await findBrowser({
      configured: platform.browser.executablePath,
      downloaded: downloadedBrowser,
    });
    stage = 'install';
    await using site = await openSite();
    const progress = new Progress(terminal);
    await writeFile(site.records, '');
    const watcher = watch(
      site.records,
      () =>
        void readRecords(site).then(
          (all) => progress.show(all),
          () => undefined,
        ),
    );
    try {
      const runner = await startRunner(plan, site, out, browser);
      await Promise.race([runner.exited, interrupt.happened]);
      await runner.signal('SIGINT');
      await runner.exitsWithin(WIND_DOWN_MS);
      await runner.kill();
      const log = await saveRunnerLog(runner, out);
      // After an interrupt, what still runs was cut off by us, and is not the platform's fault.
      if (!interrupt.signal) await finishLane({ name: plan.lane, platform, site });
      const records = await readRecords(site);
      progress.show(records);
      if (wantsRunnerOutput(plan.playwrightArgs)) terminal.line(log);
      return { records, problems: [], runnerProblem: runnerProblem(await runner.exited, log) };
    } finally {
      watcher.close();
    }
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
