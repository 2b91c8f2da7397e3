import { onTestFinished } from 'vitest';
import { openJob } from '../../drivers/install/npm/client.ts';
import { bearer, serveGuarded } from '../../drivers/install/registry/guarded.ts';
import { startVerdaccio } from '../../drivers/install/registry/verdaccio.ts';
import { toInstallRequest } from '../../drivers/install/request.ts';
import { INSTALL_MS, installSchema } from '../../drivers/install/schema.ts';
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

/** An empty Verdaccio, and the machine's npm with nothing but that registry set up. */
export async function realRegistry() {
  const { sandbox } = await testSandbox();
  const source = { scopes: [], external: [], packages: [], install: installSchema.parse({}) };
  const job = openJob(sandbox, { ...source, timeoutMs: INSTALL_MS });
  const verdaccio = startVerdaccio(job);
  onTestFinished(verdaccio.stop);
  await verdaccio.seed([]);
  const url = await verdaccio.url();
  const flags = [
    `--registry=${url}`,
    `--${url.replace('http:', '')}:_authToken=none`,
    '--offline=false',
    '--audit=false',
  ];
  const npm = (args: string[], cwd?: string) =>
    sandbox.exec([job.npm.executable, ...args, ...flags], { cwd, timeoutMs: INSTALL_MS });
  return { url, npm };
}
