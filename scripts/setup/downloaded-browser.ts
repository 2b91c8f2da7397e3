/** Where Playwright's own Chromium is, or would be. Asked last, since loading Playwright is slow. */
export async function downloadedBrowser(): Promise<string> {
  const { chromium } = await import('@playwright/test');
  return chromium.executablePath();
}
