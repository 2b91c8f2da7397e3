import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { compiledFile } from '../../drivers/core/own-files.ts';
import type { Tracer } from '../../drivers/core/tracer.ts';
import { tearDownCluster } from '../../drivers/platforms/kradle/created.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { appendEntry, housekeep, readMoments, readLog } from '../../drivers/lane/log.ts';
import { checkArtifacts, laneSecrets } from '../../drivers/lane/secrets.ts';
import { tearDownInstall } from '../../drivers/lane/shared-install.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Secret } from '../../drivers/core/secret.ts';
import { sweepProcesses } from '../../drivers/core/sandbox/sweep.ts';
import { OUT_VARIABLE, runnerDir } from '../../fixtures/lane-env.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { Progress } from '../report/progress.ts';
import type { Terminal } from '../report/terminal.ts';
import { BLOB_FOLDER, LANE_OUTPUTS, RUNNER_LOG } from '../report/out-dir.ts';
import type { Plan } from './plan.ts';
import { awaitRunner, startRunner } from './runner.ts';
import { wantsRunnerOutput } from '../playwright-args.ts';

export interface PlayOptions {
  tempRoot: TempRoot;
  browser: string;
  out: string;
  interrupt: Interrupt;
  terminal: Terminal;
}

/** Stage 6 for the lane's install and its artifacts. It runs outside Playwright, which may be dead by then. */
export async function tearDownLane(
  plan: Plan,
  { tempRoot, out, interrupt }: Pick<PlayOptions, 'tempRoot' | 'out' | 'interrupt'>,
): Promise<Secret[]> {
  const step = (title: string, body: (tracer: Tracer) => Promise<void>): Promise<unknown> =>
    housekeep((entry) => appendEntry(tempRoot, entry), { title }, body);
  const lane = { name: plan.lane, config: plan.config, tempRoot };
  if (plan.config.kind === 'cluster') {
    // A worker that lives on could still be making something.
    await sweepProcesses(tempRoot, runnerDir(tempRoot), { settleMs: 0, stopMs: WIND_DOWN_MS });
    await step('the cluster is left as it was', (tracer) => tearDownCluster(tempRoot, tracer));
  } else if (!interrupt.signal) {
    // What an interrupt leaves running is not the platform's fault.
    await step('the install leaves nothing behind', (tracer) => tearDownInstall(lane, tracer));
  }
  let secrets: Secret[] = [];
  await step('the artifacts can be uploaded', async (tracer) => {
    secrets = await laneSecrets(lane);
    await checkArtifacts(secrets, out, LANE_OUTPUTS, tracer);
  });
  return secrets;
}

/** Runs a lane's tests under Playwright, and then tears the lane down. */
export async function playLane(plan: Plan, options: PlayOptions): Promise<Findings> {
  const { tempRoot, browser, out, interrupt, terminal } = options;
  const progress = new Progress(terminal, plan.defects);
  await writeFile(tempRoot.log, '');
  const watcher = watch(tempRoot.log, () => {
    readLog(tempRoot).then(
      (all) => progress.show(all),
      () => undefined,
    );
  });
  try {
    const runner = await startRunner(plan, tempRoot, {
      args: [
        `--config=${compiledFile('playwright.config.js')}`,
        ...plan.playwrightArgs,
        `--project=${plan.lane}`,
      ],
      env: { [OUT_VARIABLE]: out, PLAYWRIGHT_BLOB_OUTPUT_DIR: path.join(out, BLOB_FOLDER) },
      browser,
    });
    const { log, problem } = await awaitRunner(runner, interrupt);
    await writeFile(path.join(out, RUNNER_LOG), log);
    const secrets = await tearDownLane(plan, options);
    const entries = await readLog(tempRoot);
    progress.show(entries);
    progress.finish();
    if (wantsRunnerOutput(plan.playwrightArgs)) terminal.line(log);
    return {
      entries,
      problems: [],
      runnerProblem: problem,
      moments: await readMoments(tempRoot),
      basis: { configFile: plan.configFile, config: plan.config, browser, secrets },
    };
  } finally {
    watcher.close();
    terminal.status('');
  }
}
