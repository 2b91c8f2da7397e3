import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { check, type Tracer } from '../../core/tracer.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { count } from '../../core/text.ts';
import { createdFiles, removeCreated } from './created.ts';

/** Stage 6 for one test. When it fails its record stays: the test may be dying, and its kubectl with it. */
export async function checkRemoved(file: string, tempRoot: TempRoot, tracer: Tracer): Promise<void> {
  if (!existsSync(file)) return;
  await check(
    tracer,
    'teardown.cluster',
    () => removeCreated(file, tempRoot, tracer),
    (removed) => ({ note: `${count(removed.length, 'resource')} removed, and gone` }),
  );
}

/** The lane's last try, for whatever its tests left. What stays then has been reported. */
export async function tearDownCluster(tempRoot: TempRoot, tracer: Tracer): Promise<void> {
  const failures: unknown[] = [];
  for (const file of await createdFiles(tempRoot)) {
    await checkRemoved(file, tempRoot, tracer).catch((error: unknown) => failures.push(error));
    await rm(file, { force: true });
  }
  if (failures.length > 0) throw failures[0];
}
