// The cheapest lanes, for tests of the command itself and not of the standard suites.
import { pathToFileURL } from 'node:url';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { runCommand } from '../cli/run.ts';
import { platformCopy } from './cli.ts';

/** The reference platform with one UI, installed without a registry. */
export function smallPlatform(settings: object = {}) {
  return platformCopy({ install: { mode: 'tarball' }, consoleWeb: undefined, ...settings });
}

/** A spec file, with `test` and `expect` imported. */
export function spec(tests: string) {
  const fixtures = pathToFileURL(compiledFile('fixtures/index.js')).href;
  return `import { expect, test } from ${JSON.stringify(fixtures)};\n${tests}`;
}

/** These specs are plain JavaScript, and Playwright starts seconds sooner without its loader. */
export const NO_LOADER = { PW_DISABLE_TS_ESM: '1' };

/** Playwright's arguments for these tests. The first test installs, which saves a worker. */
export const only = (title: string) => ['--', '--no-deps', `--grep=${title}`];

/** A small platform whose one test, "creates", creates a run. */
export function creatingPlatform() {
  const platform = smallPlatform({ testDir: 'specs' });
  writeFiles(platform.dir, {
    'specs/a.spec.mjs': spec(`test('creates', ({ orchestrator }) => orchestrator.createRun('one-task'));`),
  });
  return platform;
}

/** `platform-e2e run` in this process, for the flags and configs that it refuses at once. */
export function runInProcess(args: string[]) {
  return runCommand().exitOverride().parseAsync(args, { from: 'user' });
}
