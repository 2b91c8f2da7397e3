import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { isDirectory } from '../core/files.ts';
import { parseJson } from '../core/json.ts';
import { describeExit } from '../core/sandbox/child.ts';
import { commandFailure, commandRefusal, type CommandResult } from '../core/sandbox/command.ts';
import type { ExecOptions, Sandbox } from '../core/sandbox/sandbox.ts';
import { excerpt, tail } from '../core/text.ts';
import { installedCommand, type Installation } from '../install/installation.ts';

export interface CliOptions {
  /** From the project folder, which is the default. */
  cwd?: string;
  /** On top of the sandbox's environment. */
  env?: Record<string, string>;
}

export interface CliResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  stdout: string;
  stderr: string;
}

/** The installed bins, in one test's sandbox. Each call is a report step, and fails when it outlasts `timeouts.commandMs`. */
export interface Cli {
  /** Runs a bin to its end, with no shell, and gives `exitCode`, `stdout` and `stderr`. Any exit code is accepted. */
  run(bin: string, args?: readonly string[], options?: CliOptions): Promise<CliResult>;
  /** Gives the bin's stdout. Any exit code but 0 is a failure. */
  text(bin: string, args?: readonly string[], options?: CliOptions): Promise<string>;
  /** As `text`, but parses the output as JSON. The type `T` is not checked. */
  json<T = unknown>(bin: string, args?: readonly string[], options?: CliOptions): Promise<T>;
  /** @internal */
  exec(bin: string, args?: readonly string[], options?: CliOptions): Promise<CommandResult>;
}

/** `defaults` apply to every call. */
export function createCli(installation: Installation, sandbox: Sandbox, defaults: ExecOptions): Cli {
  const exec: Cli['exec'] = async (bin, args = [], { cwd = '.', env } = {}) => {
    if (!/^[^/\\]+$/.test(bin))
      throw new UsageError(`cli.run takes the name of an installed bin, and "${bin}" is none.`);
    // A spec is not type-checked when it runs, and a string would be spread letter by letter.
    if (!Array.isArray(args))
      throw new UsageError('cli.run takes the arguments as a list.', "Write: cli.run('bin', ['--help'])");
    const dir = path.resolve(defaults.cwd ?? sandbox.project, cwd);
    if (!(await isDirectory(dir))) throw new UsageError(`cli.run: the cwd ${dir} is not a folder.`);
    const argv = await installedCommand(installation, [bin, ...args.map(String)]);
    return sandbox.exec(argv, { ...defaults, cwd: dir, env: { ...defaults.env, ...env } });
  };
  const name = (bin: string, args: readonly string[] = []): string => [bin, ...args.slice(0, 1)].join(' ');
  const succeed: Cli['exec'] = async (bin, args, options) => {
    const result = await exec(bin, args, options);
    if (result.code === 0) return result;
    const complaint = /^\w*error\b.*$/im.exec(result.stderr)?.[0] ?? tail(result.stderr, 1);
    const why = complaint ? `: ${excerpt(complaint)}` : '';
    throw commandRefusal(`${name(bin, args)} ${describeExit(result)}${why}.`, result, 'exit code 0');
  };
  return {
    exec,
    async run(...call) {
      const { code, stdout, stderr } = await exec(...call);
      return { exitCode: code, stdout, stderr };
    },
    text: async (...call) => (await succeed(...call)).stdout,
    async json<T>(...[bin, args, options]: Parameters<Cli['exec']>) {
      const result = await succeed(bin, args, options);
      const parsed = parseJson(result.stdout, z.unknown());
      if (parsed.ok) return parsed.value as T;
      throw commandFailure(`${name(bin, args)} printed no JSON.`, result, 'one JSON document on stdout');
    },
  };
}
