import { execa } from 'execa';
import { decodeText } from './json.ts';

const ENV = {
  // A git hook exports these, and they would point at another repository.
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  // Otherwise "git status" rewrites the index of the user's checkout.
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
};

export interface GitResult {
  /** Undefined when git could not be started. */
  exitCode?: number;
  /** With its final newline. */
  stdout: string;
  stderr: string;
}

/**
 * Runs git in a folder and leaves the exit code to the caller. It reads the user's own git config, which says what is
 * ignored, which folders are trusted and how to reach a remote.
 */
export async function runGit(cwd: string, args: readonly string[], input = ''): Promise<GitResult> {
  // A checkout's config can name any program as its file monitor.
  const { exitCode, stdout, stderr } = await execa('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd,
    env: ENV,
    input,
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 500_000_000,
    reject: false,
  });
  return { exitCode, stdout: decodeText(stdout), stderr: decodeText(stderr) };
}

/** What git prints, without the final newline, or undefined when it fails. */
export async function askGit(cwd: string, ...args: string[]): Promise<string | undefined> {
  const { exitCode, stdout } = await runGit(cwd, args);
  return exitCode === 0 ? stdout.replace(/\n$/, '') : undefined;
}

/** The hash of the commit that a branch, tag or abbreviation names, if the repository has it. */
export function resolveCommit(cwd: string, name: string): Promise<string | undefined> {
  return askGit(cwd, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`);
}
