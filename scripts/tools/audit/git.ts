import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { UsageError } from '../../../drivers/core/errors.ts';
import { decodeText } from '../../../drivers/core/json.ts';

export const inCheckout = (dir: string): boolean =>
  existsSync(path.join(dir, '.git')) || (dir !== path.dirname(dir) && inCheckout(path.dirname(dir)));

export async function git(root: string, ...args: string[]): Promise<string | undefined> {
  // A checkout's config can name a program as its file monitor, and a hook exports another repository's paths.
  const result = await execa('git', ['-c', 'core.fsmonitor=false', ...args], {
    cwd: root,
    env: { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined },
    encoding: 'buffer',
    stripFinalNewline: false,
    reject: false,
  });
  return result.failed ? undefined : decodeText(result.stdout);
}

/** A file as it was at a ref; nothing if it was not there yet. */
export async function textAt(root: string, ref: string, file: string): Promise<string | undefined> {
  const commit = await git(root, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (!commit) {
    throw new UsageError(
      `--base: "${ref}" is not a commit in ${root}.`,
      'Fetch it first. actions/checkout needs "fetch-depth: 0".',
    );
  }
  return git(root, 'cat-file', 'blob', `${commit.trim()}:./${file}`);
}
