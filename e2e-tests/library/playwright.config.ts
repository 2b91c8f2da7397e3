import { chromium, defineConfig } from '@playwright/test';
import { ownFile } from '../../drivers/core/own-files.ts';
import { findBrowser } from '../../drivers/core/browser.ts';
import { LEAN_CHROMIUM } from '../../fixtures/browser-options.ts';

const executablePath = await findBrowser({ downloaded: () => chromium.executablePath() });

export default defineConfig({
  outputDir: ownFile('e2e-results', 'library'),
  reporter: 'list',
  workers: 1,
  use: { launchOptions: { executablePath, args: [LEAN_CHROMIUM] } },
});
