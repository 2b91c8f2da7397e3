import { format } from 'node:util';
import { vi } from 'vitest';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { reportError, runProgram } from '../cli/program.ts';
import { machine } from './cli.ts';

type Env = Record<string, string | undefined>;

function setEnv(values: Env) {
  for (const [name, value] of Object.entries(values))
    if (value === undefined) Reflect.deleteProperty(process.env, name);
    else process.env[name] = value;
}

async function runCli(args: string[], cwd: string, env: Env) {
  const result = { exitCode: 0, stdout: '', stderr: '', all: '' };
  const write = (stream: 'stdout' | 'stderr') => (chunk: string | Uint8Array) => {
    result[stream] += String(chunk);
    result.all += String(chunk);
    return true;
  };
  const spies = [
    vi.spyOn(process.stdout, 'write').mockImplementation(write('stdout')),
    vi.spyOn(process.stderr, 'write').mockImplementation(write('stderr')),
    vi.spyOn(console, 'error').mockImplementation((...parts) => void write('stderr')(format(...parts))),
  ];
  const before = { argv: process.argv, cwd: process.cwd(), env: { ...process.env } };
  try {
    process.argv = [process.execPath, compiledFile('scripts/cli.js'), ...args];
    process.chdir(cwd);
    setEnv(env);
    await runProgram(args[0]).catch((error: unknown) => (process.exitCode = reportError(error)));
    return { ...result, exitCode: Number(process.exitCode ?? 0) };
  } finally {
    process.exitCode = undefined;
    process.argv = before.argv;
    process.chdir(before.cwd);
    setEnv(
      Object.fromEntries(
        Object.keys({ ...process.env, ...before.env }).map((name) => [name, before.env[name]]),
      ),
    );
    for (const spy of spies) spy.mockRestore();
  }
}

/**
 * Like `machine()`, but its commands run in the test's own process, which saves most of a second on each.
 * Run one at a time. A test that a secret stays hidden needs `machine()`, since a process remembers what it concealed.
 */
export function inProcessMachine() {
  const host = machine();
  return { ...host, cli: (args: string[], env: Env = {}) => runCli(args, host.cwd, { ...host.env, ...env }) };
}

export type Machine = ReturnType<typeof machine> | ReturnType<typeof inProcessMachine>;
