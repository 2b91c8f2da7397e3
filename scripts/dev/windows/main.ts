// "npm run test:windows [-- --node MAJOR... --whole]": the Windows code, on Windows builds of Node, under Wine.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chromium } from '@playwright/test';
import { Command, Option } from 'commander';
import { findBrowser } from '../../../drivers/core/browser.ts';
import { describeProblem, toProblem } from '../../../drivers/core/errors.ts';
import { LOOPBACK } from '../../../drivers/core/sandbox/loopback.ts';
import { duration } from '../../../drivers/core/text.ts';
import { downloadedBrowser } from '../../downloaded-browser.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Interrupt } from '../../interrupt.ts';
import { Wine } from './wine.ts';

const CLI = 'dist/scripts/cli.js';
/** Each start of Node takes Wine half a second, so the whole lane is for runs by hand. */
const CORE_TESTS = "--grep=happy path:|approval: a|replay:|chaos:|bins:|data: an agent's";

/** Not that of the cluster lane, which no workflow runs on Windows. */
const CONTROLS = ['orphaned-server', 'hidden-daemon', 'stray-dotfile', 'writes-to-prefix'];

function listSteps(whole: boolean): Record<string, string[]> {
  return {
    "the OS layer's tests": [
      ...['node_modules/vitest/vitest.mjs', 'run', '--maxWorkers=1'],
      ...['drivers/core/os/', 'drivers/core/sandbox/', 'drivers/teardown/', 'scripts/tools/contain/'],
    ],
    'the demo lane, through Verdaccio': [
      CLI,
      'run',
      '--demo',
      '--',
      '--workers=1',
      ...(whole ? [] : [CORE_TESTS]),
    ],
    'the install from tarballs': [CLI, 'run', '--demo', '--mode=tarball', '--', '--grep=bins:'],
    'the teardown controls': [CLI, 'prove', '--demo', '--jobs=1', '--only', ...CONTROLS],
  };
}

/** Returns whether every step passed. */
async function runSteps(
  wine: Wine,
  major: string,
  whole: boolean,
  env: Record<string, string>,
): Promise<boolean> {
  await wine.addNode(major);
  for (const [title, args] of Object.entries(listSteps(whole))) {
    const started = Date.now();
    const { ok, output } = await wine.node(major, args, env);
    const heading = `${ok ? 'PASSED' : 'FAILED'} on Node ${major}: ${title}, in ${duration(Date.now() - started)}`;
    console.log(`${output.trim()}\n\n${heading}\n`);
    if (!ok) return false;
  }
  return true;
}

async function testWindows({
  node: majors,
  whole = false,
}: {
  node: string[];
  whole?: boolean;
}): Promise<number> {
  using interrupt = new Interrupt();
  // No browser for Windows runs under Wine, so Playwright there drives this one.
  const executablePath = await findBrowser({ downloaded: downloadedBrowser });
  await using browser = await chromium.launchServer({ executablePath, host: LOOPBACK, handleSIGINT: false });
  const env = { PW_TEST_CONNECT_WS_ENDPOINT: browser.wsEndpoint() };
  await using wine = new Wine(await mkdtemp(path.join(tmpdir(), 'wine-')));
  const run = async (): Promise<boolean> => {
    await wine.boot();
    await wine.copyCheckout();
    return (await Promise.all(majors.map((major) => runSteps(wine, major, whole, env)))).every(Boolean);
  };
  const passed = await Promise.race([run(), interrupt.happened]);
  return interrupt.exitCode ?? (passed ? 0 : EXIT_CODES.failed);
}

const flags = new Command('npm run test:windows --')
  .addOption(
    new Option('--node <major...>', 'the versions of Node').choices(['20', '22']).default(['20', '22']),
  )
  .option('--whole', 'run every test of the demo lane')
  .parse()
  .opts<Parameters<typeof testWindows>[0]>();

try {
  process.exitCode = await testWindows(flags);
} catch (error) {
  const problem = toProblem(error);
  console.error(`${problem.kind}: ${describeProblem(problem)}`);
  process.exitCode = EXIT_CODES[problem.kind];
}
