import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { inTime, pollUntil } from '../../drivers/core/poll.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { isAlive } from '../../drivers/testing/sandbox.ts';
import { machine } from '../testing/cli.ts';
import { only, smallPlatform } from '../testing/small-lane.ts';

const PROMISED_MS = 10_000;

/** A platform that stops for good at one stage, deaf to signals, with a hidden daemon beside it. */
function stuckAt(stage: 'install' | 'dispatch', flag: string) {
  // During the install, the registry is one more process to end.
  const { dir, config } = smallPlatform(stage === 'install' ? { install: { mode: 'verdaccio' } } : {});
  const stuck = `#!/usr/bin/env node
    import { spawn } from 'node:child_process'; import fs from 'node:fs'; import net from 'node:net';
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
    const daemon = spawn('sh', ['-c', 'tail -f /dev/null >/dev/null 2>&1 & echo $!'], { detached: true, env: {}, cwd: '/' });
    daemon.stdout.on('data', (pid) => fs.writeFileSync(${JSON.stringify(flag)}, pid));
    net.createServer().listen(0, '127.0.0.1');`;
  const scripts = stage === 'install' ? { postinstall: 'node cli.js' } : {};
  writeFiles(`${dir}/packages/harness-cli`, {
    'cli.js': stuck,
    'package.json': {
      name: '@e2e-reference/harness-cli',
      version: '1.0.0',
      type: 'module',
      bin: { harness: 'cli.js' },
      scripts,
    },
  });
  return config;
}

const RUNNERS = {
  run: (config: string, out: string) => [
    compiledFile('scripts/cli.js'),
    'run',
    '--config',
    config,
    '--out',
    out,
    ...only('chaos'),
  ],
  smoke: (config: string, out: string) => [
    compiledFile('scripts/cli.js'),
    'smoke',
    '--rehearse',
    '--config',
    config,
    '--out',
    out,
  ],
  playwright: () => [
    createRequire(import.meta.url).resolve('@playwright/test/cli'),
    'test',
    `--config=${compiledFile('playwright.config.js')}`,
    '--project=product-mock',
    '--no-deps',
    '--grep=chaos',
  ],
};

// In the dispatch stage of the chaos test, the observer and the browser are up as well.
describe.runIf(process.platform === 'linux')('nothing is left', () => {
  test.each([
    ['run', 'SIGINT', 'group', 'dispatch'],
    ['run', 'SIGTERM', 'pid', 'install'],
    ['run', 'SIGKILL', 'pid', 'dispatch'],
    ['smoke', 'SIGTERM', 'pid', 'install'],
    ['playwright', 'SIGINT', 'group', 'dispatch'],
    ['playwright', 'SIGTERM', 'pid', 'dispatch'],
    ['playwright', 'SIGKILL', 'group', 'install'],
  ] as const)('when %s gets %s on its %s during %s', async (runner, signal, whom, stage) => {
    const host = machine();
    const [flag, out] = [path.join(host.cwd, 'stuck'), path.join(host.cwd, 'out')];
    const config = stuckAt(stage, flag);
    writeFiles(out, { 'evidence.json': { verdict: 'passed' } });
    const env = {
      ...host.env,
      PLATFORM_E2E_CONFIG: config,
      PLATFORM_E2E_OUT: out,
      PWTEST_CACHE_DIR: path.join(host.cwd, 'cache'),
    };
    const running = execa(process.execPath, RUNNERS[runner](config, out), {
      cwd: host.cwd,
      env,
      detached: true,
      reject: false,
      stdio: 'ignore',
    });
    const daemon = Number(
      await pollUntil(
        { reason: `the ${stage} stage`, timeoutMs: 100_000 },
        () => (existsSync(flag) && readFileSync(flag, 'utf8')) || undefined,
      ),
    );

    process.kill((whom === 'group' ? -1 : 1) * (running.pid ?? Number.NaN), signal);
    await inTime(
      pollUntil(
        { reason: 'the end', timeoutMs: PROMISED_MS },
        async () => (await host.processes()).length + readdirSync(host.tmp).length === 0,
      ),
    );
    await host.expectNothingLeft();
    expect(await isAlive(daemon)).toBe(false);
    expect((await running).failed).toBe(true);
    if (runner === 'playwright') return;
    const read = (file: string) => readFileSync(path.join(out, file), 'utf8');
    expect(JSON.parse(read('evidence.json')).verdict).toBe('failed');
    for (const file of ['summary.html', 'junit.xml'])
      expect(read(file)).toContain(signal === 'SIGKILL' ? 'has not finished' : `interrupted by ${signal}`);
  });
});
