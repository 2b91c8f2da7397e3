import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { check, type Tracer } from '../checks/tracer.ts';
import type { Site } from '../sandbox/site.ts';
import { count } from '../support/text.ts';
import { createdFiles, removeCreated } from './created.ts';

/** Stage 6 for one test. When it fails its record stays: the test may be dying, and its kubectl with it. */
export async function checkRemoved(file: string, site: Site, tracer: Tracer): Promise<void> {
  if (!existsSync(file)) return;
  await check(
    tracer,
    'teardown.cluster',
    () => removeCreated(file, site, tracer),
    (removed) => ({ note: `${count(removed.length, 'resource')} removed, and gone` }),
  );
}

/** The lane's last try, for whatever its tests left. What stays then has been reported. */
export async function tearDownCluster(site: Site, tracer: Tracer): Promise<void> {
  const failures: unknown[] = [];
  for (const file of await createdFiles(site)) {
    await checkRemoved(file, site, tracer).catch((error: unknown) => failures.push(error));
    await rm(file, { force: true });
  }
  if (failures.length > 0) throw failures[0];
}
