import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { os } from '../../drivers/core/os/index.ts';
import { ownFile } from '../../drivers/core/own-files.ts';
import { tempDir } from '../../drivers/testing/files.ts';
import { expectNoStackTrace, machine } from './cli.ts';

type Env = Record<string, string | undefined>;

/** The environment of a user whose npm is the machine's own, or npm 10. */
export const NPMS = {
  'this npm': (): Env => ({}),
  'npm 10': (): Env => {
    const cli = ownFile('.cache/npm-10/package/bin/npm-cli.js');
    expect(existsSync(cli), 'run "npm run setup:tests" first').toBe(true);
    const dir = tempDir();
    writeFileSync(path.join(dir, os.binFileName('npm')), os.shim([process.execPath, cli]), { mode: 0o755 });
    return { PATH: [dir, process.env.PATH].join(path.delimiter) };
  },
};

/** Runs `platform-e2e install --json` into a new prefix. */
export async function runInstall(
  args: string[],
  { env = {}, host = machine(), prefix = path.join(tempDir(), 'prefix') } = {},
) {
  const { exitCode, stdout, stderr } = await host.cli(
    ['install', '--json', '--prefix', prefix, ...args],
    env,
  );
  expectNoStackTrace(stderr);
  const result = JSON.parse(stdout);
  const inModules = (file: string) => path.join(os.prefixLayout(prefix).modules, file);
  return {
    ...result,
    exitCode,
    output: stdout + stderr,
    failure: result.failures[0],
    prefix,
    inModules,
    read: (file: string) => readFileSync(inModules(file), 'utf8'),
  };
}

/** The flags that install `@acme/a` from a workspace. */
export function acme(workspace: string, ...more: string[]) {
  return ['--workspace', workspace, '--scope', '@acme', '--package', '@acme/a', ...more];
}

export function failedAt(check: string, message: RegExp) {
  return { exitCode: 1, verdict: 'failed', failure: { check, message: expect.stringMatching(message) } };
}

export const PASSED = { exitCode: 0, verdict: 'passed', failures: [] };
