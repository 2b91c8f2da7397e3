import type { Platform } from '../../drivers/platform/schema.ts';
import { BROWSER_VARIABLE } from '../../drivers/ui/browser.ts';
import { browserFor } from '../setup/downloaded-browser.ts';

/** The browser to hand to Playwright. A platform without the stage "ui" needs none, and may get an empty string. */
export async function laneBrowser(platform: Platform): Promise<string> {
  return platform.stages.includes('ui') ? browserFor(platform) : (process.env[BROWSER_VARIABLE] ?? '');
}
