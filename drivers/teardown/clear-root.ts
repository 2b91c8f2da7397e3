import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { silentTracer } from '../core/tracer.ts';
import { createdFiles, removeCreated } from '../platforms/kradle/created.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { removeTree } from '../core/files.ts';
import { handOver, isKeeping } from './keep.ts';
import { sweepProcesses } from '../core/sandbox/sweep.ts';

const STOP_MS = 2000;

/** Ends every process of the temp root, and lets no other start. False when one may be left. */
export async function closeTempRoot(tempRoot: TempRoot): Promise<boolean> {
  // It may be gone already, and its processes not.
  await writeFile(tempRoot.closed, '').catch(() => undefined);
  return (
    (await sweepProcesses(tempRoot, tempRoot.root, { settleMs: 0, stopMs: STOP_MS })).doubts.length === 0
  );
}

/** What a killed run has made in a cluster. If that cannot be removed now, its record stays for the next run. */
async function clearCluster(tempRoot: TempRoot): Promise<boolean> {
  const outcomes = await Promise.allSettled(
    (await createdFiles(tempRoot)).map((file) => removeCreated(file, tempRoot, silentTracer)),
  );
  return outcomes.every(({ status }) => status === 'fulfilled');
}

/** The last resort, which judges nothing: closes the temp root and removes it. False when that is not safe. */
export async function clearTempRoot(tempRoot: TempRoot): Promise<boolean> {
  const closed = await closeTempRoot(tempRoot);
  if (!(await clearCluster(tempRoot)) || !closed || existsSync(tempRoot.kept)) return false;
  await (isKeeping(tempRoot) ? handOver(tempRoot) : removeTree(tempRoot.root));
  return true;
}
