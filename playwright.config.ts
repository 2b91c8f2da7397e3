import path from 'node:path';
import { ownFile } from './drivers/core/own-files.ts';
import { CONFIG_VARIABLE, OUT_VARIABLE } from './fixtures/lane-env.ts';
import { playwrightConfig } from './fixtures/playwright-config.ts';

export default await playwrightConfig(
  process.env[CONFIG_VARIABLE] ?? ownFile('fixtures/reference-platform/platform.config.json'),
  process.env[OUT_VARIABLE] ?? path.resolve('e2e-results', 'playwright'),
);
