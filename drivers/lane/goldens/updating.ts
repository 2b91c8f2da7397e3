import { isCi } from '../../config/resolve.ts';
import { UsageError } from '../../core/errors.ts';

/** Playwright's modes that write. Its default also writes a missing snapshot, which a golden never is. */
export function isUpdating(mode: string): boolean {
  return ['all', 'changed', 'missing'].includes(mode);
}

export function refuseUpdateInCi(env = process.env): void {
  if (!isCi(env)) return;
  throw new UsageError(
    'Goldens are not updated in CI, where whatever the platform did would pass.',
    'Update them on your own machine, read the diff, and commit it.',
  );
}
