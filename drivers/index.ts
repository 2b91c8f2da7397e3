// The `platform-e2e/drivers` entry: the chain without Playwright, for a script or another test runner.
export { readJournal, type Journal } from './platforms/babysitter/journal/read.ts';
export { launch, type LaunchOptions, type RunningPlatform } from './lane/launch.ts';
export { ProblemError, type Problem } from './core/errors.ts';

export type { CheckResult } from './core/tracer.ts';
export type { Run } from './lane/chain/target.ts';
