import path from 'node:path';
import type { LaneConfig } from '../config/schema.ts';
import { literalGlob } from '../core/text.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { hasCode } from '../core/errors.ts';
import { listTree, unlockTree } from '../core/files.ts';

const OWN_FOLDERS = ['home', 'tmp', 'project'];
const isUnjudged = (dir: string): boolean => dir === 'scratch' || dir === 'prefix';

/** The layout as globs: the runs folder, whatever is inside a run, and what the config adds. */
export function declaredFiles({ runsDir, allow }: LaneConfig['layout']): string[] {
  if (runsDir === undefined) return allow;
  const runs = literalGlob(path.posix.join('project', runsDir.replaceAll('\\', '/'), '.').replace(/\/$/, ''));
  return [runs, `${runs}/*/*`, `${runs}/*/*/**`, ...allow];
}

/** What lies in a sandbox outside the declared layout. An empty folder counts. */
export async function strayFiles(sandbox: Sandbox): Promise<string[]> {
  const entries = await listTree(sandbox.root, isUnjudged).catch(async (error: unknown) => {
    if (!hasCode(error, 'EACCES')) throw error;
    await unlockTree(sandbox.root);
    return listTree(sandbox.root, isUnjudged);
  });
  return entries
    .filter((entry) => !(entry.kind === 'empty-dir' && OWN_FOLDERS.includes(entry.path)))
    .map((entry) => entry.path)
    .filter((file) => !sandbox.allows(file));
}
