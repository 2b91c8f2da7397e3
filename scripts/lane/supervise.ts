import type { Stage } from '../../drivers/checks/catalog.ts';
import { requireAccess } from '../../drivers/cluster/access.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../drivers/lane/prerequisites.ts';
import { requireCredential } from '../../drivers/live/credentials.ts';
import { ProblemError } from '../../drivers/support/errors.ts';
import { closeSite } from '../../drivers/teardown/clear-site.ts';
import { openSite } from '../../drivers/teardown/guarded-site.ts';
import { Terminal } from '../report/terminal.ts';
import { playwrightCli } from '../setup/playwright.ts';
import { laneBrowser } from './browser.ts';
import { KeptSites } from './kept.ts';
import { planRun, withStandIn, type Plan, type RunFlags } from './plan.ts';
import { playLane } from './play.ts';
import { recorded, type Recording } from './recorded.ts';
import { selectsTests } from './selection.ts';

// Up here, since tsc rewrites no import path inside a `using` scope.
const liveLanes = (): Promise<typeof import('./live.ts')> => import('./live.ts');

async function runLane(
  plan: Plan,
  flags: RunFlags,
  recording: Recording,
  kept: KeptSites,
): Promise<Findings> {
  const { terminal, interrupt } = recording;
  const { harness, rehearsalUrl } = plan.platform.agent;
  const problems: Findings['problems'][number][] = [];
  const attempt = async <T>(stage: Stage, step: () => Promise<T> | T): Promise<T | undefined> => {
    try {
      return await step();
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      if (!interrupt.signal) problems.push({ ...error.problem, stage });
      return undefined;
    }
  };

  // All that is missing is told at once.
  if (harness && !flags.rehearse)
    await attempt('dispatch', () => requireCredential(harness, rehearsalUrl !== undefined));
  const attaches = plan.platform.kind === 'cluster';
  if (attaches && !flags.rehearse) await attempt('create', () => requireAccess(plan.platform.cluster));
  else await attempt('install', () => requireInstallable(plan.platform));
  const runner = await attempt(attaches ? 'create' : 'install', playwrightCli);
  const browser = runner && (await attempt('ui', () => laneBrowser(plan.platform)));
  await using site = problems.length === 0 ? await attempt('install', openSite) : undefined;
  if (!site || browser === undefined) return { records: [], problems };

  if (flags.keep) await kept.add(site);

  let preparing = true;
  void interrupt.happened.then(() => preparing && closeSite(site));
  await using live =
    harness &&
    (await attempt('dispatch', async () =>
      (await liveLanes()).openLiveLane(plan, { site, harness, flags, terminal }),
    ));
  const standIn =
    attaches && flags.rehearse ? await attempt('install', () => withStandIn(plan, site)) : undefined;
  preparing = false;
  if (problems.length > 0 || interrupt.signal) return { records: [], problems };
  return await playLane(live?.plan ?? standIn ?? plan, { ...recording, site, browser });
}

/** `platform-e2e run`. Returns the exit code. */
export async function superviseLane(flags: RunFlags, playwrightArgs: string[]): Promise<number> {
  const plan = await planRun(flags, playwrightArgs);
  const { lane, platform, reproduce } = plan;
  const { harness, rehearsalUrl } = platform.agent;
  const rehearsal = Boolean(flags.rehearse ?? rehearsalUrl);
  const partial = selectsTests(playwrightArgs);
  const kept = new KeptSites();
  const exitCode = await recorded(
    {
      subject: {
        command: 'run',
        lane,
        platform: platform.name,
        laneId: flags.laneId,
        dispatchMode: flags.dispatchMode,
        harness: harness?.id,
        rehearsal,
        partial,
        playwrightArgs,
      },
      checks: laneChecks(
        flags.rehearse ? { ...platform, install: { ...platform.install, mode: 'routed' } } : platform,
      ),
      reproduce,
      flags,
    },
    (recording) => runLane(plan, flags, recording, kept),
  );
  await kept.print(Terminal.for(flags));
  return exitCode;
}
