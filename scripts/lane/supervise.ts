import type { Stage } from '../../drivers/core/checks.ts';
import { requireAccess } from '../../drivers/platforms/kradle/access.ts';
import { PAGE_OBJECTS } from '../../fixtures/page-objects.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../drivers/lane/prerequisites.ts';
import { requireCredential } from '../../drivers/agents/harnesses/credentials.ts';
import { ProblemError } from '../../drivers/core/errors.ts';
import { closeTempRoot } from '../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../drivers/teardown/guarded-root.ts';
import { Terminal } from '../report/terminal.ts';
import { playwrightCli } from '../playwright.ts';
import { laneBrowser } from './browser.ts';
import { KeptTempRoots } from './kept.ts';
import { planRun, withStandIn, type Plan, type RunFlags } from './plan.ts';
import { playLane } from './play.ts';
import { recorded, type Recording } from './recorded.ts';
import { selectsTests } from '../playwright-args.ts';

// Up here, since tsc rewrites no import path inside a `using` scope.
const liveLanes = (): Promise<typeof import('./live.ts')> => import('./live.ts');

async function runLane(
  plan: Plan,
  flags: RunFlags,
  recording: Recording,
  kept: KeptTempRoots,
): Promise<Findings> {
  const { terminal, interrupt } = recording;
  const { harness, rehearsalUrl } = plan.config.agent;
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
  const attaches = plan.config.kind === 'cluster';
  if (attaches && !flags.rehearse) await attempt('create', () => requireAccess(plan.config.cluster));
  else await attempt('install', () => requireInstallable(plan.config));
  const runner = await attempt(attaches ? 'create' : 'install', playwrightCli);
  const browser = runner && (await attempt('ui', () => laneBrowser(plan.config)));
  await using tempRoot = problems.length === 0 ? await attempt('install', openTempRoot) : undefined;
  if (!tempRoot || browser === undefined) return { records: [], problems };

  if (flags.keep) await kept.add(tempRoot);

  let preparing = true;
  void interrupt.happened.then(() => preparing && closeTempRoot(tempRoot));
  await using live =
    harness &&
    (await attempt('dispatch', async () =>
      (await liveLanes()).openLiveLane(plan, { tempRoot, harness, flags, terminal }),
    ));
  const standIn =
    attaches && flags.rehearse ? await attempt('install', () => withStandIn(plan, tempRoot)) : undefined;
  preparing = false;
  if (problems.length > 0 || interrupt.signal) return { records: [], problems };
  return await playLane(live?.plan ?? standIn ?? plan, { ...recording, tempRoot, browser });
}

/** `platform-e2e run`. Returns the exit code. */
export async function superviseLane(flags: RunFlags, playwrightArgs: string[]): Promise<number> {
  const plan = await planRun(flags, playwrightArgs);
  const { lane, config, reproduce } = plan;
  const { harness, rehearsalUrl } = config.agent;
  const rehearsal = Boolean(flags.rehearse ?? rehearsalUrl);
  const partial = selectsTests(playwrightArgs);
  const kept = new KeptTempRoots();
  const exitCode = await recorded(
    {
      subject: {
        command: 'run',
        lane,
        platform: config.name,
        laneId: flags.laneId,
        dispatchMode: flags.dispatchMode,
        harness: harness?.id,
        rehearsal,
        partial,
        playwrightArgs,
      },
      checks: laneChecks(
        flags.rehearse ? { ...config, install: { ...config.install, mode: 'routed' } } : config,
        PAGE_OBJECTS,
      ),
      reproduce,
      flags,
    },
    (recording) => runLane(plan, flags, recording, kept),
  );
  await kept.print(Terminal.for(flags));
  return exitCode;
}
