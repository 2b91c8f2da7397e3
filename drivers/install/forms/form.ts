import type { PackedPackage } from '../pack/pack.ts';
import type { Trail } from '../proof/trail.ts';

/** A way to get packed packages into the prefix. It is opened before the packing, so that it can start up meanwhile. */
export interface Form extends AsyncDisposable {
  deliver(packages: readonly PackedPackage[]): Promise<Trail>;
  /** Checks of the form itself, run once the install is proved. */
  afterwards?(): Promise<void>;
}
