import { defineConfig } from '@playwright/test';
import { ownFile } from '../../drivers/core/own-files.ts';

export default defineConfig({
  testMatch: 'package.spec.ts',
  outputDir: ownFile('e2e-results', 'package'),
  reporter: 'list',
  timeout: 120_000,
  workers: 1,
});
