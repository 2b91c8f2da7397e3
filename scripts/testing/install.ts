import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { os } from '../../drivers/core/os/index.ts';
import { tempDir } from '../../drivers/testing/files.ts';
import { expectNoStackTrace } from './cli.ts';
import { inProcessMachine, type Machine } from './in-process.ts';

interface Options {
  env?: Record<string, string | undefined>;
  host?: Machine;
  prefix?: string;
}

/** Runs `platform-e2e install --json` into a new prefix. */
export async function runInstall(
  args: string[],
  { env = {}, host = inProcessMachine(), prefix = path.join(tempDir(), 'prefix') }: Options = {},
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
