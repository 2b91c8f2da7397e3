// The `platform-e2e/drivers` entry: the chain without Playwright, for a script or another test runner.
export { readJournal, type Journal } from './journal/read.ts';
export { launch, type LaunchOptions, type RunningPlatform } from './lane/launch.ts';
export { ProblemError, type Problem } from './support/errors.ts';

export type { CheckResult } from './checks/tracer.ts';
export type { Run } from './run/run.ts';
