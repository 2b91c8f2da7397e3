import { kubeconfigOf, requireAccess } from '../../drivers/cluster/access.ts';
import { kubectlFor, typeOf } from '../../drivers/cluster/kubectl.ts';
import { send } from '../../drivers/cluster/session.ts';
import { silentTracer } from '../../drivers/checks/tracer.ts';
import { openJob } from '../../drivers/install/npm/client.ts';
import { installRequestOf } from '../../drivers/install/request.ts';
import { requireNode, requireRoute } from '../../drivers/lane/prerequisites.ts';
import { requireCredential } from '../../drivers/live/credentials.ts';
import type { Harness } from '../../drivers/live/harness-schema.ts';
import { provideHarness } from '../../drivers/live/install.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { Sandbox } from '../../drivers/sandbox/sandbox.ts';
import type { Site } from '../../drivers/sandbox/site.ts';
import { Blocked, toProblem } from '../../drivers/support/errors.ts';
import { ownFile } from '../../drivers/support/own-files.ts';
import { choosePlatform } from '../lane/config-flags.ts';
import { planRun, type RunFlags } from '../lane/plan.ts';
import { shortPath } from '../report/summary.ts';
import { browserFor } from '../setup/downloaded-browser.ts';
import { look, type Finding } from './finding.ts';
import { playwrightSeenFrom } from './machine.ts';
import { checkRoute, checkSource } from './packages.ts';

/** Playwright refuses to be loaded twice, in words that name no folder. */
function requireOnePlaywright(testDir: string): string {
  const theirs = playwrightSeenFrom(testDir);
  if (!theirs || theirs === playwrightSeenFrom(ownFile())) return shortPath(testDir);
  throw new Blocked(
    `The specs in ${shortPath(testDir)} would load another copy of Playwright than platform-e2e does: ${theirs}.`,
    'Install platform-e2e in the same project as the specs, with one version of @playwright/test.',
  );
}

function checkHarness(harness: Harness, platform: Platform, site: Site): Promise<Finding>[] {
  const { title, npm } = harness;
  return [
    look('credential', () => `${requireCredential(harness, false).variable} is set`),
    look('harness', async () =>
      npm
        ? `${title}: the lane installs ${npm.name}@${npm.version}`
        : (await provideHarness(harness, { site, install: platform.install, timeoutMs: 0 }))[0],
    ),
  ];
}

/** It only reads: signing in would make the test user. */
async function checkCluster({ cluster, timeouts }: Platform, site: Site): Promise<Finding[]> {
  const given = await look('access', () => `org ${requireAccess(cluster).org}; ${cluster.secretEnv} is set`);
  if (given.problem) return [given];
  const access = requireAccess(cluster);
  const timeoutMs = timeouts.commandMs;
  const blocked = (fix: string) => (error: unknown) => {
    throw new Blocked(toProblem(error).message, fix);
  };
  return Promise.all([
    Promise.resolve(given),
    look('kradle-web', async () => {
      const fix = 'Check the URL, and that the stack is deployed and can be reached from here.';
      const { status } = await send({ url: access.url, tracer: silentTracer, timeoutMs }, '/').catch(
        blocked(fix),
      );
      if (status >= 500) throw new Blocked(`${access.url} answers with HTTP ${status}.`, fix);
      return `${access.url} answers`;
    }),
    look('kubernetes', async () => {
      const kubectl = kubectlFor(
        { ...access, kubeconfig: kubeconfigOf(access, site), timeoutMs },
        site,
        silentTracer,
      );
      await kubectl(['get', typeOf('AgentDispatchRun'), '--output=json']).catch(
        blocked("Check the kubeconfig, and that its user may read the org's namespace."),
      );
      return "the org's runs can be read";
    }),
  ]);
}

async function checkInstall(platform: Platform, site: Site): Promise<Finding[]> {
  const job = openJob(await Sandbox.create(site), installRequestOf(platform));
  return platform.install.mode === 'routed'
    ? checkRoute(job, () => requireRoute(platform))
    : checkSource(job);
}

function unchecked(error: unknown): Finding {
  return { name: 'install', problem: toProblem(error) };
}

export async function checkLane(flags: RunFlags, site?: Site): Promise<Finding[]> {
  // `run` plans with the same code, so what passes here is no usage error there.
  const config = await look('config', async () => shortPath((await planRun(flags, [])).configFile));
  const chosen = await choosePlatform(flags, { agent: { harness: flags.harness } }).catch(() => undefined);
  if (!chosen) return [config];
  const { platform } = chosen;
  const { node, testDir, agent } = platform;
  const attaches = platform.kind === 'cluster';
  const found = await Promise.all([
    node && !attaches
      ? look('node', () => {
          requireNode(platform);
          return `${process.versions.node}, and the platform needs ${node}`;
        })
      : [],
    platform.stages.includes('ui') ? look('browser', () => browserFor(platform)) : [],
    testDir ? look('specs', () => requireOnePlaywright(testDir)) : [],
    site ? (attaches ? checkCluster : checkInstall)(platform, site).catch(unchecked) : [],
    ...(site && agent.harness && !attaches ? checkHarness(agent.harness, platform, site) : []),
  ]);
  const others = found
    .flat()
    .filter(({ problem }) => !problem || problem.message !== config.problem?.message);
  return [config, ...others];
}
