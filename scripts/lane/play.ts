import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Tracer } from '../../drivers/checks/tracer.ts';
import { tearDownCluster } from '../../drivers/cluster/teardown.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { appendRecord, housekeep, readMoments, readRecords } from '../../drivers/lane/records.ts';
import { checkArtifacts, laneSecrets } from '../../drivers/lane/secrets.ts';
import { tearDownInstall } from '../../drivers/lane/shared-install.ts';
import type { Site } from '../../drivers/sandbox/site.ts';
import type { Secret } from '../../drivers/scan/secrets.ts';
import { sweepProcesses } from '../../drivers/teardown/processes.ts';
import { runnerDir } from '../../fixtures/lane-env.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { Progress } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';
import { LANE_OUTPUTS } from './out-dir.ts';
import type { Plan } from './plan.ts';
import { runnerProblem, saveRunnerLog, startRunner } from './runner.ts';
import { wantsRunnerOutput } from './selection.ts';

export interface Stand {
  site: Site;
  browser: string;
  out: string;
  interrupt: Interrupt;
  /** Gets the progress. */
  terminal?: Terminal;
}

/** Runs a lane's tests under Playwright, then stage 6 for its install and its artifacts. */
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
  // Outside Playwright, which may be dead by then.
  const step = (title: string, body: (tracer: Tracer) => Promise<void>): Promise<unknown> =>
    housekeep((record) => appendRecord(site, record), { title }, body);
  try {
    const runner = await startRunner(plan, site, out, browser);
    await Promise.race([runner.exited, interrupt.happened]);
    await runner.signal('SIGINT');
    await runner.exitsWithin(WIND_DOWN_MS);
    await runner.kill();
    const log = await saveRunnerLog(runner, out);
    const lane = { name: plan.lane, platform: plan.platform, site };
    if (plan.platform.kind === 'cluster') {
      // A worker that lives on could still be making something.
      await sweepProcesses(site, runnerDir(site), { settleMs: 0, stopMs: WIND_DOWN_MS });
      await step('the cluster is left as it was', (tracer) => tearDownCluster(site, tracer));
    } else if (!interrupt.signal) {
      // After an interrupt, what still runs was cut off by us, and is not the platform's fault.
      await step('the install leaves nothing behind', (tracer) => tearDownInstall(lane, tracer));
    }
    let secrets: Secret[] = [];
    await step('the artifacts can be uploaded', async (tracer) => {
      secrets = await laneSecrets(lane);
      await checkArtifacts(secrets, out, LANE_OUTPUTS, tracer);
    });
    const records = await readRecords(site);
    progress?.show(records);
    progress?.finish();
    if (wantsRunnerOutput(plan.playwrightArgs)) terminal?.line(log);
    return {
      records,
      problems: [],
      runnerProblem: runnerProblem(await runner.exited, log),
      moments: await readMoments(site),
      basis: { configFile: plan.configFile, platform: plan.platform, browser, secrets },
    };
  } finally {
    watcher?.close();
    terminal?.status('');
  }
}
