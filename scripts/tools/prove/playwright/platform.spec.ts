// Declares the standard suites once for each lane of a shared run, so that a worker can go on from one lane to the next.
import { platformSuites } from '../../../../e2e-tests/platform/suites.ts';
import { test } from '../../../../fixtures/index.ts';
import { laneTag, readSharedConfig } from './shared-config.ts';

for (const [index, { envFile }] of readSharedConfig().metadata.lanes.entries()) {
  test.describe(laneTag(index), () => {
    test.describe.configure({ mode: 'default' });
    test.use({
      _laneEnvFile: envFile,
      // This is torn down after the test's end is on record. Playwright keeps its worker after an expected failure.
      _lane: async ({ _lane }, use, info) => {
        await use(_lane);
        info.fail(info.status === 'failed');
      },
    });
    platformSuites();
  });
}
