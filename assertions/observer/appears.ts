import type { Locator } from '@playwright/test';

/** Playwright's auto-wait as a yes or no, so that the caller can say what is missing in its own words. */
export async function appears(locator: Locator, timeoutMs: number): Promise<boolean> {
  try {
    await locator.first().waitFor({ state: 'visible', timeout: timeoutMs });
    return true;
  } catch (error) {
    if (error instanceof Error && error.name === 'TimeoutError') return false;
    throw error;
  }
}
