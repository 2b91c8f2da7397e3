import { mkdirSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { startStandIn } from '../../drivers/lane/stand-in.ts';
import { loadConfig } from '../../drivers/config/load.ts';
import { CLUSTER_LANE, selectLane } from '../../drivers/config/resolve.ts';
import { ownFile } from '../../drivers/core/own-files.ts';
import { createTempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { clearTempRoot } from '../../drivers/teardown/clear-root.ts';
import { tempDir, writeFiles } from '../../drivers/testing/files.ts';

/** The reference stack, running apart from any lane, as a deployed one does. */
export async function deploy() {
  const tempRoot = await createTempRoot();
  const config = await loadConfig(ownFile('fixtures/reference-platform/platform.config.json'), {
    lane: CLUSTER_LANE,
    settings: { install: { mode: 'tarball' } },
  });
  const {
    url = '',
    kubeconfig = '',
    kubectl = '',
    secretEnv = '',
  } = (await startStandIn({ name: CLUSTER_LANE, config: selectLane(config, CLUSTER_LANE), tempRoot })) ?? {};
  const store = `${kubeconfig}.store`;
  mkdirSync(store);
  return {
    url,
    store,
    kube: { kubectl, kubeconfig },
    /** Config only: it has no checkout. */
    configFor: (cluster: object = {}) =>
      path.join(
        writeFiles(tempDir(), { 'c.json': { preset: 'fabric', cluster: { kubectl, ...cluster } } }),
        'c.json',
      ),
    envFor: (org: string) => ({
      KRADLE_E2E_URL: url,
      KRADLE_E2E_ORG: org,
      KRADLE_TEST_AUTH_SECRET: process.env[secretEnv],
      KUBECONFIG: kubeconfig,
    }),
    listResources: (org: string) =>
      readdirSync(store, { recursive: true, encoding: 'utf8' })
        .filter((file) => file.startsWith(`kradle-org-${org}${path.sep}`) && file.endsWith('.json'))
        .map((file) => path.basename(file, '.json')),
    stop: () => clearTempRoot(tempRoot),
  };
}
