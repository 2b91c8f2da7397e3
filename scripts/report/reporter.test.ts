import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { FullConfig, Suite, TestCase, TestResult } from '@playwright/test/reporter';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { locationIn } from '../../drivers/lane/failures.ts';
import { appendEntry } from '../../drivers/lane/log.ts';
import { tempRootAt } from '../../drivers/core/sandbox/temp-root.ts';
import { ownFile } from '../../drivers/core/own-files.ts';
import { tempDir } from '../../drivers/testing/files.ts';
import { tempRootReaders } from '../../fixtures/lane-env.ts';
import { platformCopy } from '../testing/cli.ts';
// Loaded here, or the first test would pay for it.
import './plain-lane.ts';
import PlatformReporter from './reporter.ts';
import { played } from './testing/runs.ts';

beforeEach(() => {
  vi.stubEnv('GITHUB_STEP_SUMMARY', '');
  vi.spyOn(process.stdout, 'write').mockReturnValue(true);
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

/** Calls the reporter as Playwright would, for one test in each project. Those in `failing` leave no record. */
async function report(lanes: (string | undefined)[], args: string[], failing: string[] = []) {
  const [dir, tempRoot] = [tempDir(), tempRootAt(tempDir())];
  const platformConfig = platformCopy({ lanes: { other: {} } }).config;
  const suites = lanes.map((laneName) => ({
    project: () => ({ use: { laneName, platformConfig }, outputDir: dir }),
    allTests: () => [{}],
  }));
  const config = {
    configFile: path.join(dir, 'pw.config.ts'),
    argv: ['test', ...args],
    reporter: [],
    shard: null,
  };
  const reporter = new PlatformReporter({ outputFolder: 'out' });
  reporter.onBegin(config as unknown as FullConfig, { suites } as unknown as Suite);
  for (const [index, lane] of lanes.entries()) {
    const one = {
      id: 'id',
      parent: suites[index],
      expectedStatus: 'passed',
      titlePath: () => ['', '', 'file', 'a'],
    } as unknown as TestCase;
    reporter.onTestBegin(one);
    const fails = failing.includes(lane ?? '');
    for (const record of fails ? [] : played('a', ['create.run']))
      appendEntry(tempRoot, { ...record, test: { ...record.test, lane } });
    const result = {
      status: fails ? 'failed' : 'passed',
      retry: 0,
      startTime: new Date(),
      duration: 1,
      error: { message: 'Blocked: No browser.' },
    };
    reporter.onTestEnd(one, result as TestResult);
  }
  for (const read of tempRootReaders()) await read(tempRoot);
  const { status } = await reporter.onEnd({
    status: failing.length ? 'failed' : 'passed',
    startTime: new Date(),
    duration: 1,
  });
  const evidence = (folder = '') =>
    JSON.parse(readFileSync(path.join(dir, 'out', folder, 'evidence.json'), 'utf8'));
  return { status, dir, evidence };
}

test('a whole lane whose required checks never ran fails, though its tests passed', async () => {
  const { status, evidence } = await report(['product-mock'], ['--project=product-mock']);
  expect([status, evidence()]).toMatchObject([
    'failed',
    { partial: false, failures: [{ message: expect.stringContaining('never ran') }] },
  ]);
});

test('each lane gets its own verdict, also from a test that failed before it could leave a record', async () => {
  const { evidence } = await report(['product-mock', 'other'], ['--grep=a'], ['other']);
  expect([evidence('lanes/product-mock'), evidence('lanes/other')]).toMatchObject([
    { verdict: 'passed', partial: true },
    {
      verdict: 'blocked',
      failures: [
        { message: 'No browser.', reproduce: expect.stringMatching(/--config=.*--project=other --grep a$/) },
      ],
    },
  ]);
});

test('a project that is no lane is left alone', async () => {
  const { status, dir } = await report([undefined], []);
  expect([status, readdirSync(dir)]).toEqual(['passed', []]);
});

test("a failure has a place only in a test of the user's own", () => {
  const file = path.resolve('specs', 'a.spec.ts');
  expect([
    locationIn({ file, line: 3 }, `Error\n at helper (/x.ts:1:1)\n at ${file}:9:5`),
    locationIn({ file, line: 3 }),
    locationIn({ file: ownFile('e2e-tests/platform/chaos.ts'), line: 3 }),
  ]).toEqual([{ file: 'specs/a.spec.ts', line: 9 }, { file: 'specs/a.spec.ts', line: 3 }, undefined]);
});
