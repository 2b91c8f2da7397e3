import path from 'node:path';
import { installedCommand } from '../../install/installation.ts';
import { UsageError } from '../../core/errors.ts';
import { isDirectory } from '../../core/files.ts';
import type { Target } from './cli.ts';

export interface CliOptions {
  /** From the sandbox's project folder, which is the default. */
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

/** The installed bins, in one test's sandbox. */
export interface Cli {
  /** Runs a bin to its end, as a report step. Any exit code is a result; running over `timeouts.commandMs` fails. */
  run(bin: string, args?: readonly string[], options?: CliOptions): Promise<CliResult>;
}

export function cliOf({ config, installation, sandbox }: Target): Cli {
  return {
    async run(bin, args = [], { cwd = '.', env } = {}) {
      if (!/^[^/\\]+$/.test(bin))
        throw new UsageError(`cli.run takes the name of an installed bin, and "${bin}" is none.`);
      // A spec is not type-checked when it runs, and a string would be spread letter by letter.
      if (!Array.isArray(args))
        throw new UsageError('cli.run takes the arguments as a list.', "Write: cli.run('bin', ['--help'])");
      const dir = path.resolve(sandbox.project, cwd);
      if (!(await isDirectory(dir))) throw new UsageError(`cli.run: the cwd ${dir} is not a folder.`);
      const { code, stdout, stderr } = await sandbox.exec(
        await installedCommand(installation, [bin, ...args.map(String)]),
        { cwd: dir, env, timeoutMs: config.timeouts.commandMs },
      );
      return { exitCode: code, stdout, stderr };
    },
  };
}
