import { resolveKubeconfig, requireAccess } from '../../../drivers/platforms/kradle/access.ts';
import { kubectlFor, resourceType } from '../../../drivers/platforms/kradle/kubectl.ts';
import { send } from '../../../drivers/platforms/kradle/session.ts';
import { silentTracer } from '../../../drivers/core/tracer.ts';
import { openJob } from '../../../drivers/install/npm/client.ts';
import { toInstallRequest } from '../../../drivers/install/request.ts';
import { requireNode, requireRoute } from '../../../drivers/lane/shared-install.ts';
import { requireCredential, requireStorable } from '../../../drivers/agents/harnesses/credentials.ts';
import {
  chooseForm,
  requireProgram,
  type Harness,
} from '../../../drivers/agents/harnesses/harness-schema.ts';
import { findRuntime } from '../../../drivers/agents/harnesses/runtime.ts';
import { provideHarness } from '../../../drivers/agents/harnesses/install.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import type { TempRoot } from '../../../drivers/core/sandbox/temp-root.ts';
import { Blocked, toProblem } from '../../../drivers/core/errors.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { chooseLane } from '../../lane/config-flags.ts';
import { planRun, type RunFlags } from '../../lane/plan.ts';
import { shortPath } from '../../report/summary.ts';
import { browserFor } from '../../downloaded-browser.ts';
import { look, playwrightSeenFrom, type Finding } from './machine.ts';
import { checkRoute, checkSource, type NamedBins } from './packages.ts';

/** Playwright refuses to be loaded twice, and its own message does not say where the second copy is. */
function requireOnePlaywright(testDir: string): string {
  const theirs = playwrightSeenFrom(testDir);
  if (!theirs || theirs === playwrightSeenFrom(ownFile())) return shortPath(testDir);
  throw new Blocked(
    `The specs in ${shortPath(testDir)} would load another copy of Playwright than platform-e2e does: ${theirs}.`,
    'Install platform-e2e in the same project as the specs, with one version of @playwright/test.',
  );
}

function checkHarness(harness: Harness, config: LaneConfig, tempRoot: TempRoot): Promise<Finding>[] {
  return [
    look('credential', () => {
      const credential = requireCredential(harness, false);
      requireStorable(credential, config.agent.storeLogin);
      return `${credential.variable} is set`;
    }),
    look('harness', async () => {
      const program = requireProgram(harness, chooseForm(config));
      await findRuntime(harness);
      return program.npm
        ? `${harness.title}: the lane installs ${program.npm.name}@${program.npm.version}`
        : (await provideHarness(harness, program, { tempRoot, install: config.install, timeoutMs: 0 }))[0];
    }),
  ];
}

/** It only reads: signing in would make the test user. */
async function checkCluster({ cluster, timeouts }: LaneConfig, tempRoot: TempRoot): Promise<Finding[]> {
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
        { ...access, kubeconfig: resolveKubeconfig(access, tempRoot), timeoutMs },
        tempRoot,
        silentTracer,
      );
      await kubectl(['get', resourceType('AgentDispatchRun'), '--output=json']).catch(
        blocked("Check the kubeconfig, and that its user may read the org's namespace."),
      );
      return "the org's runs can be read";
    }),
  ]);
}

function listNamedBins({ stages, driver, orchestrator, dispatch }: LaneConfig): NamedBins {
  const byHarness = stages.includes('dispatch') && dispatch.via === 'harness-cli';
  return {
    'orchestrator.bin': stages.includes('create') && !driver ? orchestrator?.bin : undefined,
    'dispatch.harness.command': byHarness ? dispatch.harness?.command[0] : undefined,
  };
}

async function checkInstall(config: LaneConfig, tempRoot: TempRoot): Promise<Finding[]> {
  const job = openJob(await Sandbox.create(tempRoot), toInstallRequest(config));
  return config.install.mode === 'routed'
    ? checkRoute(job, () => requireRoute(config))
    : checkSource(job, listNamedBins(config));
}

function unchecked(error: unknown): Finding {
  return { name: 'install', problem: toProblem(error) };
}

export async function checkLane(flags: RunFlags, tempRoot?: TempRoot): Promise<Finding[]> {
  // `run` plans with the same code, so what passes here is no usage error there.
  const planned = await look('config', async () => shortPath((await planRun(flags, [])).configFile));
  const chosen = await chooseLane(flags, { agent: { harness: flags.harness } }).catch(() => undefined);
  if (!chosen) return [planned];
  const { config } = chosen;
  const { node, testDir, agent } = config;
  const attaches = config.kind === 'cluster';
  const found = await Promise.all([
    node && !attaches
      ? look('node', () => {
          requireNode(config);
          return `${process.versions.node}, and the platform needs ${node}`;
        })
      : [],
    config.stages.includes('ui') ? look('browser', () => browserFor(config)) : [],
    testDir ? look('specs', () => requireOnePlaywright(testDir)) : [],
    tempRoot ? (attaches ? checkCluster : checkInstall)(config, tempRoot).catch(unchecked) : [],
    ...(tempRoot && agent.harness && !attaches ? checkHarness(agent.harness, config, tempRoot) : []),
  ]);
  const others = found
    .flat()
    .filter(({ problem }) => !problem || problem.message !== planned.problem?.message);
  return [planned, ...others];
}
