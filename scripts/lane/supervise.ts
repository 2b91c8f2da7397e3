import { watch } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Stage } from '../../drivers/checks/catalog.ts';
import { silentTracer } from '../../drivers/checks/tracer.ts';
import { assess, type Assessment, type Observed } from '../../drivers/lane/evidence.ts';
import { requireNode } from '../../drivers/lane/prerequisites.ts';
import { appendRecord, readRecords, type TestRef } from '../../drivers/lane/records.ts';
import { tearDownInstall, type Lane } from '../../drivers/lane/shared-install.ts';
import { ProblemError, toProblem, type Problem } from '../../drivers/support/errors.ts';
import { writeJson } from '../../drivers/support/json.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import { findBrowser } from '../../drivers/ui/browser.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { Interrupt } from '../interrupt.ts';
import { Progress } from '../report/progress.ts';
import { printSummary } from '../report/summary.ts';
import { Terminal } from '../report/terminal.ts';
import { downloadedBrowser } from '../setup/downloaded-browser.ts';
import { EVIDENCE_FILE, prepareOutDir } from './out-dir.ts';
import { planRun, type Plan, type RunFlags } from './plan.ts';
import { runnerProblem, saveRunnerLog, startRunner } from './runner.ts';
import { selectsTests, wantsRunnerOutput } from './selection.ts';

/** How long an interrupted Playwright gets to close its fixtures and write its report. */
const WIND_DOWN_MS = 4000;

export interface Evidence extends Assessment {
  schemaVersion: 1;
  lane: string;
  platform: string;
  /** Playwright's arguments selected tests, so the verdict covers only those. */
  partial: boolean;
  playwrightArgs: string[];
  startedAt: string;
  durationMs: number;
  host: { os: string; arch: string; node: string };
}

type Findings = Pick<Observed, 'records' | 'problems' | 'runnerProblem'>;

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

async function runLane(plan: Plan, out: string, terminal: Terminal, interrupt: Interrupt): Promise<Findings> {
  const { platform } = plan;
  let stage: Stage = 'install';
  try {
    requireNode(platform);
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
  using interrupt = new Interrupt();
  const out = await prepareOutDir(flags.out);
  const terminal = new Terminal(flags.json ? process.stderr : process.stdout);
  const started = new Date();
  const partial = selectsTests(playwrightArgs);

  const writeEvidence = async (findings: Findings): Promise<Evidence> => {
    const { verdict, ...details } = assess({ ...findings, partial, reproduce: plan.reproduce });
    const evidence: Evidence = {
      schemaVersion: 1,
      lane: plan.lane,
      verdict,
      platform: plan.platform.name,
      partial,
      playwrightArgs,
      startedAt: started.toISOString(),
      durationMs: Date.now() - started.getTime(),
      host: { os: process.platform, arch: process.arch, node: process.versions.node },
      ...details,
    };
    await writeJson(path.join(out, EVIDENCE_FILE), evidence);
    return evidence;
  };

  // What a supervisor leaves when it is killed.
  await writeEvidence({ records: [], problems: [{ kind: 'failed', message: 'The run has not finished.' }] });
  terminal.line(['bold', 'platform-e2e'], ` ${plan.lane} on ${plan.platform.name}`);
  const findings = await runLane(plan, out, terminal, interrupt);
  const interruption: Problem[] = interrupt.signal
    ? [{ kind: 'failed', message: `The run was interrupted by ${interrupt.signal}.` }]
    : [];
  const evidence = await writeEvidence({ ...findings, problems: [...interruption, ...findings.problems] });

  printSummary(terminal, evidence, out);
  if (flags.json) process.stdout.write(`${JSON.stringify(evidence, null, 2)}\n`);
  const misused = evidence.failures.length > 0 && evidence.failures.every(({ kind }) => kind === 'usage');
  return interrupt.exitCode ?? EXIT_CODES[misused ? 'usage' : evidence.verdict];
}
