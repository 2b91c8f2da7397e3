import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { check, type Tracer } from '../checks/tracer.ts';
import type { Site } from '../sandbox/site.ts';
import { count } from '../support/text.ts';
import { removeCreated } from './created.ts';

/** Stage 6 in a cluster, for these records. Each is tried, and dropped once its outcome has been reported. */
export async function tearDownCluster(files: readonly string[], site: Site, tracer: Tracer): Promise<void> {
  const failures: unknown[] = [];
  for (const file of files.filter(existsSync)) {
    await check(
      tracer,
      'teardown.cluster',
      () => removeCreated(file, site, tracer),
      (removed) => ({ note: `${count(removed.length, 'resource')} removed, and gone` }),
    ).catch((error: unknown) => failures.push(error));
    await rm(file, { force: true });
  }
  if (failures.length > 0) throw failures[0];
}
