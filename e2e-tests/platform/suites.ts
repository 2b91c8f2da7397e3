// The `platform-e2e/suites` entry. Playwright finds no spec under node_modules, so suites are functions.
import { accessibility } from './accessibility.ts';
import { approval } from './approval.ts';
import { chaos } from './chaos.ts';
import { cluster } from './cluster.ts';
import { happyPath } from './happy-path.ts';
import { ledger } from './ledger.ts';
import { replay } from './replay.ts';
import { scale } from './scale.ts';
import { withoutUi } from './without-ui.ts';

/** Declares the standard tests, of which each lane runs its own. Call it from a spec file. */
export function platformSuites(): void {
  happyPath();
  approval();
  replay();
  chaos();
  accessibility();
  ledger();
  scale();
  cluster();
  withoutUi();
}
