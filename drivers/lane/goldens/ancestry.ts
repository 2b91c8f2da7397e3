import { execa } from 'execa';
import { Blocked, UsageError } from '../../core/errors.ts';
import { excerpt, tail } from '../../core/text.ts';

// A git hook exports these, which would point at another repository.
const env = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Whether `commit` is the cut-off or one of its ancestors. What a shallow clone cannot tell is blocked, never "no". */
export async function isAncestor(repo: string, commit: string, cutoff: string): Promise<boolean> {
  const git = (...args: string[]): Promise<{ exitCode?: number; stdout: string; stderr: string }> =>
    execa('git', args, { cwd: repo, env, reject: false });
  const resolve = async (name: string): Promise<string> =>
    (await git('rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`)).stdout;

  const shallow = await git('rev-parse', '--is-shallow-repository');
  if (shallow.exitCode !== 0)
    throw new Blocked(
      `goldens.cutoff cannot be checked: ${tail(shallow.stderr, 1) || 'git does not run'}.`,
      `Install git, and run with ${repo} in a clone of the platform.`,
    );
  const [captured, limit] = await Promise.all([resolve(commit), resolve(cutoff)]);
  if (captured && limit && (await git('merge-base', '--is-ancestor', captured, limit)).exitCode === 0)
    return true;
  if (shallow.stdout === 'true')
    throw new Blocked(
      `This clone is too shallow to tell whether ${commit.slice(0, 9)} is an ancestor of goldens.cutoff, ${excerpt(cutoff)}.`,
      'Run "git fetch --unshallow --tags". In GitHub Actions, check out with "fetch-depth: 0".',
    );
  if (limit) return false;
  throw new UsageError(
    `goldens.cutoff: the repository at ${repo} has no commit ${excerpt(cutoff)}.`,
    'Correct it, or fetch it.',
  );
}
