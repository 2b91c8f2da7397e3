import { chromium, type FullConfig } from '@playwright/test';
import { loadConfig } from '../../../../drivers/config/load.ts';
import { DEFAULT_LANE, selectLane } from '../../../../drivers/config/resolve.ts';
import { LOOPBACK } from '../../../../drivers/core/sandbox/loopback.ts';
import { tempRootAt } from '../../../../drivers/core/sandbox/temp-root.ts';
import { browserOptions } from '../../../../fixtures/browser-options.ts';
import { laneOverrides, TEMP_ROOT_VARIABLE } from '../../../../fixtures/lane-env.ts';

/** A global set-up that starts one browser for all workers. Each test still gets a context of its own. */
export default async function startBrowserServer({
  metadata,
  projects,
}: FullConfig): Promise<() => Promise<void>> {
  const overrides = laneOverrides();
  const name = overrides?.lane ?? DEFAULT_LANE;
  const config = selectLane(await loadConfig(String(metadata.platformConfig), overrides), name);
  const lane = { name, config, tempRoot: tempRootAt(process.env[TEMP_ROOT_VARIABLE] ?? '') };
  const options = await browserOptions(lane, chromium, projects[0]?.use.launchOptions ?? {});
  const server = await chromium.launchServer({ ...options, host: LOOPBACK, handleSIGINT: false });
  process.env.PW_TEST_CONNECT_WS_ENDPOINT = server.wsEndpoint();
  return () => server.kill();
}
