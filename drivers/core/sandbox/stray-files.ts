import { hasCode } from '../errors.ts';
import { listTree, unlockTree } from '../files.ts';
import type { Sandbox } from './sandbox.ts';

const OWN_FOLDERS = ['home', 'tmp', 'project'];
const isUnjudged = (dir: string): boolean => dir === 'scratch' || dir === 'prefix';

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
