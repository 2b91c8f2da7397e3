import { onTestFinished } from 'vitest';
import { openJob } from '../../drivers/install/npm/client.ts';
import { bearer, serveGuarded } from '../../drivers/install/registry/guarded.ts';
import { toInstallRequest } from '../../drivers/install/request.ts';
import { loadConfig } from '../../drivers/config/load.ts';
import { DEFAULT_LANE, selectLane } from '../../drivers/config/resolve.ts';
import { testSandbox } from '../../drivers/testing/sandbox.ts';
import { platformCopy } from './cli.ts';

export const TOKEN = 'canary.ya29/registry+token';

/** Publishes a platform to a Verdaccio that demands a token, and returns a config that is routed there. */
export async function published(
  config: string,
  { install = {}, settings = {} }: { install?: object; settings?: object } = {},
) {
  const { sandbox } = await testSandbox();
  const request = toInstallRequest(selectLane(await loadConfig(config), DEFAULT_LANE));
  const registry = await serveGuarded(openJob(sandbox, request), bearer(TOKEN));
  onTestFinished(async () => registry[Symbol.asyncDispose]());
  const routed = { registry: registry.url.slice(0, -1), requestLog: registry.requestLog };
  return {
    packages: registry.packages,
    registry,
    env: { ARTIFACT_REGISTRY_TOKEN: TOKEN },
    config: platformCopy({
      ...settings,
      workspace: undefined,
      install: { mode: 'routed', routed, ...install },
    }).config,
  };
}
