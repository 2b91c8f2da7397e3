import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { silentTracer } from '../../drivers/checks/tracer.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { appendRecord, readRecords, type TestRef } from '../../drivers/lane/records.ts';
import { tearDownInstall, type Lane } from '../../drivers/lane/shared-install.ts';
import type { Site } from '../../drivers/sandbox/site.ts';
import { toProblem, type Problem } from '../../drivers/support/errors.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { Progress } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';
import type { Plan } from './plan.ts';
import { runnerProblem, saveRunnerLog, startRunner } from './runner.ts';
import { wantsRunnerOutput } from './selection.ts';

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

export interface Stand {
  site: Site;
  browser: string;
  out: string;
  interrupt: Interrupt;
  /** Gets the progress. */
  terminal?: Terminal;
}

/** Runs a lane's tests under Playwright, then stage 6 for its install. */
export async function playLane(
  plan: Plan,
  { site, browser, out, interrupt, terminal }: Stand,
): Promise<Findings> {
  const progress = terminal && new Progress(terminal);
  await writeFile(site.records, '');
  const showNew = (): void =>
    void readRecords(site).then(
      (all) => progress?.show(all),
      () => undefined,
    );
  const watcher = progress && watch(site.records, showNew);
  try {
    const runner = await startRunner(plan, site, out, browser);
    await Promise.race([runner.exited, interrupt.happened]);
    await runner.signal('SIGINT');
    await runner.exitsWithin(WIND_DOWN_MS);
    await runner.kill();
    const log = await saveRunnerLog(runner, out);
    // After an interrupt, what still runs was cut off by us, and is not the platform's fault.
    if (!interrupt.signal) await finishLane({ name: plan.lane, platform: plan.platform, site });
    const records = await readRecords(site);
    progress?.show(records);
    if (wantsRunnerOutput(plan.playwrightArgs)) terminal?.line(log);
    return { records, problems: [], runnerProblem: runnerProblem(await runner.exited, log) };
  } finally {
    watcher?.close();
  }
}
