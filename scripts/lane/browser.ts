import type { LaneConfig } from '../../drivers/config/schema.ts';
import { BROWSER_VARIABLE } from '../../drivers/core/browser.ts';
import { browserFor } from '../downloaded-browser.ts';

/** The browser to hand to Playwright. A platform without the stage "ui" needs none, and may get an empty string. */
export async function laneBrowser(config: LaneConfig): Promise<string> {
  return config.stages.includes('ui') ? browserFor(config) : (process.env[BROWSER_VARIABLE] ?? '');
}
