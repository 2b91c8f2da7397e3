// The `platform-e2e/suites` entry. Playwright finds no spec under node_modules, so suites are functions.
import { approval } from './approval.ts';
import { chaos } from './chaos.ts';
import { happyPath } from './happy-path.ts';
import { ledger } from './ledger.ts';
import { replay } from './replay.ts';

/** Declares the standard tests. Call it from a spec file. */
export function platformSuites(): void {
  happyPath();
  approval();
  replay();
  chaos();
  ledger();
}
