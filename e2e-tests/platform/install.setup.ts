import { HOUSEKEEPING } from '../../fixtures/lane-env.ts';
import { expect, needs, test } from '../../fixtures/index.ts';
import { isDirectory } from '../../drivers/core/files.ts';

test(
  'the packages install from this source',
  { annotation: { type: HOUSEKEEPING } },
  async ({ installation }) => {
    expect(await isDirectory(installation.prefix)).toBe(true);
  },
);

test(
  'the old version installs',
  { ...needs('@needs-upgrade'), annotation: { type: HOUSEKEEPING } },
  async ({ _previousInstallation }) => {
    expect(await isDirectory(_previousInstallation.prefix)).toBe(true);
  },
);
