import path from 'node:path';
import type { LaneConfig } from '../../drivers/config/schema.ts';
import { Child, describeExit, type Exit } from '../../drivers/core/sandbox/child.ts';
import { pickEnv, type Env } from '../../drivers/core/sandbox/env.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import type { Problem } from '../../drivers/core/errors.ts';
import { printable, tail } from '../../drivers/core/text.ts';
import { BROWSER_VARIABLE } from '../../drivers/core/browser.ts';
import { ADOPT_VARIABLE, CONFIG_VARIABLE, OVERRIDES_VARIABLE, runnerHome } from '../../fixtures/lane-env.ts';
import { browserFor } from '../downloaded-browser.ts';
import { WIND_DOWN_MS, type Interrupt } from '../interrupt.ts';
import { playwrightCli } from '../playwright.ts';
import type { Plan } from './plan.ts';

/** The browser to hand to Playwright. A platform without the stage "ui" needs none, and may get an empty string. */
export async function laneBrowser(config: LaneConfig): Promise<string> {
  return config.stages.includes('ui') ? browserFor(config) : (process.env[BROWSER_VARIABLE] ?? '');
}

export interface RunnerOptions {
  /** For `playwright test`. */
  args: string[];
  env: Env;
  browser: string;
  /** Its stdout is a pipe, and no part of its log. */
  piped?: boolean;
}

/** Starts `playwright test` as a process of the temp root, so that it cannot outlive the supervisor. */
export async function startRunner(plan: Plan, tempRoot: TempRoot, options: RunnerOptions): Promise<Child> {
  const { args, browser, piped } = options;
  const { dir, env } = await runnerHome(tempRoot);
  // The standard suites are compiled, and start seconds sooner without Playwright's loader.
  const compiled = !plan.config.testDir && !args.some((arg) => /\.[cm]?ts\b/.test(arg));
  return new Child({
    argv: [process.execPath, playwrightCli(), 'test', ...args],
    cwd: process.cwd(),
    env: {
      // The whole environment: these are the user's own tests, and only the platform is sandboxed.
      ...pickEnv(process.env, Object.keys(process.env)),
      ...env,
      ...options.env,
      ...(compiled && { PW_DISABLE_TS_ESM: '1' }),
      [CONFIG_VARIABLE]: plan.configFile,
      [OVERRIDES_VARIABLE]: JSON.stringify(plan.overrides),
      [BROWSER_VARIABLE]: browser,
      [ADOPT_VARIABLE]: plan.adopt ? '1' : '',
    },
    owner: dir,
    tempRoot,
    log: path.join(dir, 'log'),
    piped,
  });
}

/** Waits for the runner to exit, or ends it after an interrupt. Returns its output, and why its exit was no success. */
export async function awaitRunner(
  runner: Child,
  interrupt: Interrupt,
): Promise<{ log: string; problem?: Problem }> {
  await Promise.race([runner.exited, interrupt.happened]);
  await runner.signal('SIGINT');
  await runner.exitsWithin(WIND_DOWN_MS);
  await runner.kill();
  const { stdout, stderr } = await runner.output();
  const log = printable(stdout + stderr);
  return { log, problem: runnerProblem(await runner.exited, log) };
}

export function runnerProblem(exit: Exit, log: string): Problem | undefined {
  if (exit.code === 0) return undefined;
  if (/^Error: No tests found/m.test(log) && !/^\w*Error: (?!No tests found)/m.test(log)) {
    return {
      kind: 'failed',
      message: 'No test ran, so nothing has passed: Playwright found none that matches.',
    };
  }
  const cause = /^\s*((?:\w*error|CheckFailure): .*)$/im.exec(log)?.[1];
  return {
    // Playwright's command line parser speaks in lower case.
    kind: cause?.startsWith('error: ') ? 'usage' : 'failed',
    message: `Playwright ${describeExit(exit)}${cause ? `: ${cause}` : '.'}`,
    seen: cause?.startsWith('error: ') ? undefined : tail(log),
  };
}
