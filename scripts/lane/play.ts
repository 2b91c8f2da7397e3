import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { Tracer } from '../../drivers/core/tracer.ts';
import { tearDownCluster } from '../../drivers/platforms/kradle/teardown.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { appendRecord, housekeep, readMoments, readRecords } from '../../drivers/lane/records.ts';
import { checkArtifacts, laneSecrets } from '../../drivers/lane/secrets.ts';
import { tearDownInstall } from '../../drivers/lane/shared-install.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Secret } from '../../drivers/core/secret.ts';
import { sweepProcesses } from '../../drivers/core/sandbox/sweep.ts';
import { runnerDir } from '../../fixtures/lane-env.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { Progress } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';
import { LANE_OUTPUTS } from '../report/out-dir.ts';
import type { Plan } from './plan.ts';
import { runnerProblem, saveRunnerLog, startRunner } from './runner.ts';
import { wantsRunnerOutput } from '../playwright-args.ts';

export interface PlayOptions {
  tempRoot: TempRoot;
  browser: string;
  out: string;
  interrupt: Interrupt;
  /** Gets the progress. */
  terminal?: Terminal;
}

/** Runs a lane's tests under Playwright, then stage 6 for its install and its artifacts. */
export async function playLane(
  plan: Plan,
  { tempRoot, browser, out, interrupt, terminal }: PlayOptions,
): Promise<Findings> {
  const progress = terminal && new Progress(terminal);
  await writeFile(tempRoot.records, '');
  const showNew = (): void =>
    void readRecords(tempRoot).then(
      (all) => progress?.show(all),
      () => undefined,
    );
  const watcher = progress && watch(tempRoot.records, showNew);
  // Outside Playwright, which may be dead by then.
  const step = (title: string, body: (tracer: Tracer) => Promise<void>): Promise<unknown> =>
    housekeep((record) => appendRecord(tempRoot, record), { title }, body);
  try {
    const runner = await startRunner(plan, tempRoot, out, browser);
    await Promise.race([runner.exited, interrupt.happened]);
    await runner.signal('SIGINT');
    await runner.exitsWithin(WIND_DOWN_MS);
    await runner.kill();
    const log = await saveRunnerLog(runner, out);
    const lane = { name: plan.lane, config: plan.config, tempRoot };
    if (plan.config.kind === 'cluster') {
      // A worker that lives on could still be making something.
      await sweepProcesses(tempRoot, runnerDir(tempRoot), { settleMs: 0, stopMs: WIND_DOWN_MS });
      await step('the cluster is left as it was', (tracer) => tearDownCluster(tempRoot, tracer));
    } else if (!interrupt.signal) {
      // After an interrupt, what still runs was cut off by us, and is not the platform's fault.
      await step('the install leaves nothing behind', (tracer) => tearDownInstall(lane, tracer));
    }
    let secrets: Secret[] = [];
    await step('the artifacts can be uploaded', async (tracer) => {
      secrets = await laneSecrets(lane);
      await checkArtifacts(secrets, out, LANE_OUTPUTS, tracer);
    });
    const records = await readRecords(tempRoot);
    progress?.show(records);
    progress?.finish();
    if (wantsRunnerOutput(plan.playwrightArgs)) terminal?.line(log);
    return {
      records,
      problems: [],
      runnerProblem: runnerProblem(await runner.exited, log),
      moments: await readMoments(tempRoot),
      basis: { configFile: plan.configFile, config: plan.config, browser, secrets },
    };
  } finally {
    watcher?.close();
    terminal?.status('');
  }
}
