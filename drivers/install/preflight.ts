import { CheckFailure } from '../core/errors.ts';
import { readScript } from './forms/installer.ts';
import type { InstallRequest } from './request.ts';
import { resolveClosure } from './source/closure.ts';

/** Finds the usage errors of a request before anything is created. */
export async function requireUsable(request: InstallRequest): Promise<void> {
  if (request.install.mode === 'routed') return;
  if (request.install.mode === 'installer') await readScript(request.install);
  try {
    await resolveClosure(request);
  } catch (error) {
    // A mistake in the packages is the platform's, and stage 1 reports it.
    if (!(error instanceof CheckFailure)) throw error;
  }
}
