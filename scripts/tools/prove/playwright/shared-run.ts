// Runs many lanes in one Playwright run, with one browser.
import { once } from 'node:events';
import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { serialize } from 'node:v8';
import type { Project } from '@playwright/test';
import type { Problem } from '../../../../drivers/core/errors.ts';
import { writeJson } from '../../../../drivers/core/json.ts';
import { compiledFile } from '../../../../drivers/core/own-files.ts';
import type { Env } from '../../../../drivers/core/sandbox/env.ts';
import { openTempRoot } from '../../../../drivers/teardown/guarded-root.ts';
import { TEMP_ROOT_VARIABLE } from '../../../../fixtures/lane-env.ts';
import { toPlaywrightConfig } from '../../../../fixtures/playwright-config.ts';
import type { Interrupt } from '../../../interrupt.ts';
import type { Plan } from '../../../lane/plan.ts';
import { awaitRunner, runnerProblem, startRunner } from '../../../lane/runner.ts';
import { RUNNER_LOG } from '../../../report/out-dir.ts';
import { laneTag, SHARED_CONFIG_VARIABLE, type LaneEvent, type SharedConfig } from './shared-config.ts';

export interface SharedRun {
  plan: Plan;
  browser: string;
  interrupt: Interrupt;
  jobs: number;
}

export interface SharedLane {
  plan: Plan;
  /** Selects its tests, as --grep does. */
  grep?: string;
  out: string;
  /** Is called once, when a worker is ready for the first test or when the runner has ended without one. */
  drive(handle: LaneHandle): Promise<void>;
}

export interface LaneHandle {
  /** False when Playwright never came to a test of it. */
  begun: boolean;
  /** Lets the tests run with these variables, and resolves when they have ended. */
  runTests(env: Env): Promise<void>;
  /** What Playwright holds against it. If all its tests passed, that is known only at the end of the whole run. */
  problem(): Promise<Problem | undefined>;
}

const compiled = (name: string): string => compiledFile(`scripts/tools/prove/playwright/${name}`);

/** A project's `grep` is taken by the lane's tags, so a further pattern goes into `grepInvert` as its opposite. */
function negate(grep = '', tag = ''): RegExp {
  const [, source = grep, flags = 'i'] = /^\/(.*)\/([gi]*)$/.exec(grep) ?? [];
  return new RegExp(`^(?=[^]*${tag})(?![^]*(?:${source}))`, flags);
}

/** It keeps the lane's name, which a pattern or a snapshot's path may hold. Playwright allows twins. */
function toProject(plan: Plan, excluded: RegExp[], use: object = {}): Project {
  const lanes = new Map([[plan.lane, plan.config]]);
  const { projects } = toPlaywrightConfig({ file: plan.configFile, lanes }, '');
  const project = projects?.find(({ name }) => name === plan.lane);
  return {
    ...project,
    dependencies: [],
    grepInvert: [project?.grepInvert ?? [], excluded].flat(),
    use: { ...project?.use, ...use, trace: 'off', screenshot: 'off' },
  };
}

/**
 * Playwright starts a worker for each project, which costs more than most tests do. So the standard suites have one
 * project for each name of a lane, with the longest of their timeouts. A user's specs can be declared only once.
 */
function toProjects(lanes: readonly SharedLane[], files: SharedConfig['metadata']['lanes']): Project[] {
  if (lanes[0]?.plan.config.testDir)
    return lanes.map(({ plan, grep }, lane) => ({
      ...toProject(plan, [negate(grep)], { _laneEnvFile: files[lane]?.envFile }),
      workers: 1,
      metadata: { lane },
    }));
  const byTimeout = lanes.toSorted((a, b) => a.plan.config.timeouts.uiMs - b.plan.config.timeouts.uiMs);
  // An upgrade has tests that the same lane leaves out otherwise.
  const nameProject = ({ lane, config }: Plan): string => `${lane} ${config.upgradeFrom ?? ''}`;
  const longest = new Map(byTimeout.map(({ plan }) => [nameProject(plan), plan]));
  return [...longest].map(([name, plan]) => {
    const excluded = lanes.map((lane, index) =>
      nameProject(lane.plan) === name ? negate(lane.grep, laneTag(index)) : new RegExp(laneTag(index)),
    );
    return { ...toProject(plan, excluded), testDir: compiled('.') };
  });
}

export async function runShared(run: SharedRun, lanes: readonly SharedLane[]): Promise<void> {
  const { plan, browser, interrupt, jobs } = run;
  await using tempRoot = await openTempRoot();
  const files = lanes.map((lane, index) => ({
    envFile: path.join(tempRoot.root, `${index}.json`),
    log: path.join(lane.out, RUNNER_LOG),
  }));
  const config: SharedConfig = {
    ...toPlaywrightConfig({ file: plan.configFile, lanes: new Map() }, tempRoot.root),
    metadata: { platformConfig: plan.configFile, savedCases: plan.config.explore.replay, lanes: files },
    projects: toProjects(lanes, files),
    // Playwright's own variable names a browser that runs elsewhere.
    globalSetup:
      plan.config.stages.includes('ui') && !process.env.PW_TEST_CONNECT_WS_ENDPOINT
        ? compiled('browser-server.js')
        : undefined,
    reporter: compiled('reporter.js'),
    workers: jobs,
  };
  const configFile = path.join(tempRoot.root, 'config');
  await writeFile(configFile, serialize(config));
  for (const { out } of lanes) await mkdir(out, { recursive: true });

  const runner = await startRunner(plan, tempRoot, {
    args: [`--config=${compiled('playwright.config.js')}`],
    env: { [SHARED_CONFIG_VARIABLE]: configFile },
    browser,
    piped: true,
  });
  const events = new EventTarget();
  const lines = createInterface(runner.pipes.stdout).on('line', (line) =>
    events.dispatchEvent(new Event(line)),
  );
  const finished = Promise.all([awaitRunner(runner, interrupt), once(lines, 'close')]).then(([end]) => end);
  /** Resolves to false when the runner ends without the event. */
  const happens = (event: LaneEvent): Promise<boolean> =>
    Promise.race([once(events, event).then(() => true), finished.then(() => false)]);

  const drive = async ({ envFile, log }: (typeof files)[number], index: number): Promise<void> => {
    const begun = happens(`lane ${index} begun`);
    const failed = happens(`lane ${index} failed`);
    const ended = happens(`lane ${index} ended`);
    const logged = ended.then(async (inTime) => appendFile(log, inTime ? '' : (await finished).log));
    let released = false;
    const runTests = async (env: Env): Promise<void> => {
      if (!released) await writeJson(envFile, env);
      released = true;
      await logged;
    };
    const problem = async (): Promise<Problem | undefined> => {
      // When the lane could not be prepared, its tests get no temp root and fail at once.
      await runTests({ [TEMP_ROOT_VARIABLE]: '' });
      return (await failed)
        ? runnerProblem({ code: 1, signal: null }, await readFile(log, 'utf8'))
        : (await finished).problem;
    };
    await lanes[index]?.drive({ begun: await begun, runTests, problem });
  };
  await Promise.all([finished, ...files.map(drive)]);
}
