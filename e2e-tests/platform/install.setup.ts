import { HOUSEKEEPING } from '../../fixtures/lane-env.ts';
import { expect, test } from '../../fixtures/index.ts';
import { isDirectory } from '../../drivers/core/files.ts';

test(
  'the packages install from this source',
  { annotation: { type: HOUSEKEEPING } },
  async ({ installation }) => {
    expect(await isDirectory(installation.prefix)).toBe(true);
  },
);
