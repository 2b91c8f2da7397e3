import { cp } from 'node:fs/promises';
import path from 'node:path';
import type { Run } from './run.ts';
import { removeTree } from '../../core/files.ts';

export interface RunCopy extends AsyncDisposable {
  /** The copy's project folder. */
  cwd: string;
  dir: string;
}

/** Copies the whole project, since a run finds its process file by a relative path. */
export async function copyRun({ target: { sandbox }, dir }: Run): Promise<RunCopy> {
  const cwd = sandbox.scratchPath('copy');
  await cp(sandbox.project, cwd, { recursive: true, verbatimSymlinks: true });
  return {
    cwd,
    dir: path.join(cwd, path.relative(sandbox.project, dir)),
    [Symbol.asyncDispose]: () => removeTree(cwd),
  };
}
