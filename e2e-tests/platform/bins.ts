import { checkBins } from '../../drivers/install/bins.ts';
import { test } from '../../fixtures/index.ts';

/** Declares the one standard test that needs nothing but an install. `platformSuites` includes it. */
export function binSuite(): void {
  test('bins: every bin that a package declares starts', ({ _target }) => checkBins(_target, 'starts'));
}
