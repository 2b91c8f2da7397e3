// Runs many lanes as the projects of one Playwright run, with one browser.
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
import type { ProjectEvent } from './reporter.ts';

export interface SharedRun {
  plan: Plan;
  browser: string;
  interrupt: Interrupt;
  jobs: number;
}

export interface LaneProject {
  plan: Plan;
  /** Selects its tests, as --grep does. */
  grep?: string;
  out: string;
  /** Is called once, when a worker is ready for the first test or when the runner has ended without one. */
  drive(handle: ProjectHandle): Promise<void>;
}

export interface ProjectHandle {
  /** False when Playwright never came to a test of it. */
  begun: boolean;
  /** Lets the tests run with these variables, and resolves when they have ended. */
  runTests(env: Env): Promise<void>;
  /** What Playwright holds against it. If all its tests passed, that is known only at the end of the whole run. */
  problem(): Promise<Problem | undefined>;
}

const compiled = (name: string): string => compiledFile(`scripts/tools/prove/playwright/${name}.js`);

/** A lane's `grep` is taken by its tags, so a further pattern goes into `grepInvert` as its opposite. */
function negate(grep: string): RegExp {
  const [, source = grep, flags = 'i'] = /^\/(.*)\/([gi]*)$/.exec(grep) ?? [];
  return new RegExp(`^(?![^]*(?:${source}))`, flags);
}

/** It keeps the lane's name, which a pattern or a snapshot's path may hold. Playwright allows twins. */
function toProject({ plan, grep, out }: LaneProject, envFile: string): Project {
  const lanes = new Map([[plan.lane, plan.config]]);
  const { projects, outputDir } = toPlaywrightConfig({ file: plan.configFile, lanes }, out);
  const project = projects?.find(({ name }) => name === plan.lane);
  return {
    ...project,
    dependencies: [],
    grepInvert: [project?.grepInvert ?? [], grep ? negate(grep) : []].flat(),
    outputDir,
    workers: 1,
    metadata: { log: path.join(out, RUNNER_LOG) },
    use: { ...project?.use, trace: 'off', screenshot: 'off', _laneEnvFile: envFile } as Project['use'],
  };
}

export async function runProjects(run: SharedRun, projects: readonly LaneProject[]): Promise<void> {
  const { plan, browser, interrupt, jobs } = run;
  await using tempRoot = await openTempRoot();
  const envFile = (index: number): string => path.join(tempRoot.root, `${index}.json`);
  const configFile = path.join(tempRoot.root, 'projects');
  const config = {
    ...toPlaywrightConfig({ file: plan.configFile, lanes: new Map() }, tempRoot.root),
    projects: projects.map((project, index) => toProject(project, envFile(index))),
    globalSetup: plan.config.stages.includes('ui') ? compiled('browser-server') : undefined,
    reporter: compiled('reporter'),
    workers: jobs,
  };
  await writeFile(configFile, serialize(config));
  for (const { out } of projects) await mkdir(out, { recursive: true });

  const runner = await startRunner(plan, tempRoot, {
    args: [`--config=${compiled('playwright.config')}`],
    env: { PLATFORM_E2E_PROJECTS: configFile },
    browser,
    piped: true,
  });
  const events = new EventTarget();
  const lines = createInterface(runner.pipes.stdout).on('line', (line) =>
    events.dispatchEvent(new Event(line)),
  );
  const finished = Promise.all([awaitRunner(runner, interrupt), once(lines, 'close')]).then(([end]) => end);
  /** Resolves to false when the runner ends without the event. */
  const happens = (event: ProjectEvent): Promise<boolean> =>
    Promise.race([once(events, event).then(() => true), finished.then(() => false)]);

  const drive = async (project: LaneProject, index: number): Promise<void> => {
    const log = path.join(project.out, RUNNER_LOG);
    const [begun, failed, ended] = [
      happens(`begun ${log}`),
      happens(`failed ${log}`),
      happens(`ended ${log}`),
    ];
    const logged = ended.then(async (inTime) => appendFile(log, inTime ? '' : (await finished).log));
    let released = false;
    const runTests = async (env: Env): Promise<void> => {
      if (!released) await writeJson(envFile(index), env);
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
    await project.drive({ begun: await begun, runTests, problem });
  };
  await Promise.all([finished, ...projects.map(drive)]);
}
