import type { LaneConfig } from '../drivers/config/schema.ts';
import { findBrowser } from '../drivers/core/browser.ts';
import { playwrightCli } from './playwright.ts';

/** Where Playwright's own Chromium is, or would be. Asked last, since loading Playwright is slow. */
export async function downloadedBrowser(): Promise<string> {
  // Without Playwright, this blocks with a fix, where the import would crash.
  playwrightCli();
  const { chromium } = await import('@playwright/test');
  return chromium.executablePath();
}

export function browserFor({ browser }: LaneConfig): Promise<string> {
  return findBrowser({ configured: browser.executablePath, downloaded: downloadedBrowser });
}
