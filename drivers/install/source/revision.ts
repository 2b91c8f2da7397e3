import path from 'node:path';
import { z } from 'zod';
import { askGit, resolveCommit } from '../../core/git.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import type { Stamp } from '../manifest.ts';

export type Revision = Pick<Stamp, 'commit' | 'dirty'>;
export const NO_REVISION: Revision = { commit: null, dirty: false };

const eventSchema = z.object({ pull_request: z.object({ head: z.object({ sha: z.string() }) }) });

/** On a pull request, Actions checks out a merge commit that nobody can look up later. */
async function pullRequestHead(head: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  if (env.GITHUB_EVENT_NAME !== 'pull_request' || env.GITHUB_SHA !== head || !env.GITHUB_EVENT_PATH)
    return undefined;
  const event = parseJson((await readTextIfPresent(env.GITHUB_EVENT_PATH)) ?? '', eventSchema);
  return event.ok ? event.value.pull_request.head.sha : undefined;
}

/** Changes count in `dirs` and in the root's manifests. A result folder beside them makes nothing dirty. */
export async function readRevision(
  root: string,
  dirs: readonly string[],
  env = process.env,
): Promise<Revision> {
  // Top folders, so that the command line stays short on Windows.
  const tops = new Set(dirs.map((dir) => path.relative(root, dir).split(path.sep)[0] || '.'));
  const watched = [...(tops.has('..') ? ['.'] : tops), 'package.json', 'pnpm-workspace.yaml', '.yarnrc.yml'];
  const [head, tracked, changes] = await Promise.all([
    resolveCommit(root, 'HEAD'),
    askGit(root, 'ls-files', '--', 'package.json'),
    askGit(root, 'status', '--porcelain', '--untracked-files=normal', '--', ...watched),
  ]);
  // A folder that merely lies inside some repository is not described by that repository's commit.
  if (!head || !tracked) return NO_REVISION;
  return { commit: (await pullRequestHead(head, env)) ?? head, dirty: changes !== '' };
}
