import { chromium, defineConfig } from '@playwright/test';
import { ownFile } from '../../drivers/core/own-files.ts';
import { findBrowser } from '../../drivers/core/browser.ts';

const executablePath = await findBrowser({ downloaded: () => chromium.executablePath() });

export default defineConfig({
  outputDir: ownFile('e2e-results', 'library'),
  reporter: 'list',
  use: { launchOptions: { executablePath } },
});
