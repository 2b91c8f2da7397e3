import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { LaneConfig } from '../../drivers/config/schema.ts';
import { Child, describeExit, type Exit } from '../../drivers/core/sandbox/child.ts';
import { pickEnv } from '../../drivers/core/sandbox/env.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Problem } from '../../drivers/core/errors.ts';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { printable, tail } from '../../drivers/core/text.ts';
import { BROWSER_VARIABLE } from '../../drivers/core/browser.ts';
import { CONFIG_VARIABLE, OUT_VARIABLE, OVERRIDES_VARIABLE, runnerHome } from '../../fixtures/lane-env.ts';
import { browserFor } from '../downloaded-browser.ts';
import { playwrightCli } from '../playwright.ts';
import { BLOB_FOLDER, RUNNER_LOG } from '../report/out-dir.ts';
import type { Plan } from './plan.ts';

/** The browser to hand to Playwright. A platform without the stage "ui" needs none, and may get an empty string. */
export async function laneBrowser(config: LaneConfig): Promise<string> {
  return config.stages.includes('ui') ? browserFor(config) : (process.env[BROWSER_VARIABLE] ?? '');
}

/** Starts `playwright test` as a process of the temp root, so that it cannot outlive the supervisor. */
export async function startRunner(
  plan: Plan,
  tempRoot: TempRoot,
  out: string,
  browser: string,
): Promise<Child> {
  const { dir, env } = await runnerHome(tempRoot);
  const cli = playwrightCli();
  return new Child({
    argv: [
      process.execPath,
      cli,
      'test',
      `--config=${compiledFile('playwright.config.js')}`,
      ...plan.playwrightArgs,
      `--project=${plan.lane}`,
    ],
    cwd: process.cwd(),
    env: {
      // The whole environment: these are the user's own tests, and only the platform is sandboxed.
      ...pickEnv(process.env, Object.keys(process.env)),
      ...env,
      // The standard suites are compiled, and start seconds sooner without Playwright's loader.
      ...(!plan.config.testDir &&
        !plan.playwrightArgs.some((arg) => /\.[cm]?ts\b/.test(arg)) && { PW_DISABLE_TS_ESM: '1' }),
      [CONFIG_VARIABLE]: plan.configFile,
      [OVERRIDES_VARIABLE]: JSON.stringify(plan.overrides),
      [OUT_VARIABLE]: out,
      PLAYWRIGHT_BLOB_OUTPUT_DIR: path.join(out, BLOB_FOLDER),
      [BROWSER_VARIABLE]: browser,
    },
    owner: dir,
    tempRoot,
    log: path.join(dir, 'log'),
  });
}

/** Keeps Playwright's own output beside the evidence, and returns it. */
export async function saveRunnerLog(runner: Child, out: string): Promise<string> {
  const { stdout, stderr } = await runner.output();
  const log = printable(stdout + stderr);
  await writeFile(path.join(out, RUNNER_LOG), log);
  return log;
}

export function runnerProblem(exit: Exit, log: string): Problem | undefined {
  if (exit.code === 0) return undefined;
  if (/^Error: No tests found/m.test(log) && !/^\w*Error: (?!No tests found)/m.test(log)) {
    return {
      kind: 'failed',
      message: 'No test ran, so nothing has passed: Playwright found none that matches.',
    };
  }
  const cause = /^\s*(\w*error: .*)$/im.exec(log)?.[1];
  return {
    // Playwright's command line parser speaks in lower case.
    kind: cause?.startsWith('error: ') ? 'usage' : 'failed',
    message: `Playwright ${describeExit(exit)}${cause ? `: ${cause}` : '.'}`,
    seen: cause?.startsWith('error: ') ? undefined : tail(log),
  };
}
