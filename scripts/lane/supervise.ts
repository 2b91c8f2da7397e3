import type { Stage } from '../../drivers/core/checks.ts';
import { requireAccess } from '../../drivers/platforms/kradle/access.ts';
import { PAGE_OBJECTS } from '../../fixtures/page-objects.ts';
import { laneChecks } from '../../drivers/lane/applicable.ts';
import type { Findings } from '../../drivers/lane/evidence.ts';
import { requireInstallable } from '../../drivers/lane/shared-install.ts';
import { requireMode } from '../../drivers/config/modes.ts';
import { requireCredential, requireStorable } from '../../drivers/agents/harnesses/credentials.ts';
import { ProblemError } from '../../drivers/core/errors.ts';
import type { TempRoot } from '../../drivers/core/sandbox/temp-root.ts';
import { keepSandboxes, keptSandboxes } from '../../drivers/teardown/keep.ts';
import { closeTempRoot } from '../../drivers/teardown/clear-root.ts';
import { openTempRoot } from '../../drivers/teardown/guarded-root.ts';
import { Terminal } from '../report/terminal.ts';
import { playwrightCli } from '../playwright.ts';
import { planRun, withStandIn, type Plan, type RunFlags } from './plan.ts';
import { playLane } from './play.ts';
import { recorded, type Recording } from './recorded.ts';
import { laneBrowser } from './runner.ts';
import { selectsTests } from '../playwright-args.ts';

// Up here, since tsc rewrites no import path inside a `using` scope.
const liveLanes = (): Promise<typeof import('./live.ts')> => import('./live.ts');

async function runLane(
  plan: Plan,
  flags: RunFlags,
  recording: Recording,
  kept: TempRoot[],
): Promise<Findings> {
  const { terminal, interrupt } = recording;
  const { harness, rehearsalUrl, storeLogin } = plan.config.agent;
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

  // Every prerequisite is checked, so that one run names all that are missing.
  await attempt('dispatch', () => requireMode(plan.config, flags.dispatchMode));
  if (harness && !flags.rehearse)
    await attempt('dispatch', () =>
      requireStorable(requireCredential(harness, rehearsalUrl !== undefined), storeLogin),
    );
  const attaches = plan.config.kind === 'cluster';
  if (attaches && !flags.rehearse) await attempt('create', () => requireAccess(plan.config.cluster));
  else await attempt('install', () => requireInstallable(plan.config));
  const runner = await attempt(attaches ? 'create' : 'install', playwrightCli);
  const browser = runner && (await attempt('ui', () => laneBrowser(plan.config)));
  await using tempRoot = problems.length === 0 ? await attempt('install', openTempRoot) : undefined;
  if (!tempRoot || browser === undefined) return { entries: [], problems };

  if (flags.keep) {
    kept.push(tempRoot);
    await keepSandboxes(tempRoot);
  }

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
  if (problems.length > 0 || interrupt.signal) return { entries: [], problems };
  const findings = await playLane(live?.plan ?? standIn ?? plan, { ...recording, tempRoot, browser }).finally(
    () => attempt('teardown', () => live?.storeLogin?.()),
  );
  return { ...findings, problems: [...findings.problems, ...problems] };
}

async function printKept(terminal: Terminal, tempRoot: TempRoot): Promise<void> {
  const sandboxes = await keptSandboxes(tempRoot);
  terminal.line(
    ['bold', `\nKept ${tempRoot.root}`],
    sandboxes.length ? '. For a shell in a sandbox, run:' : '',
  );
  for (const { label, enter } of sandboxes) terminal.line(`  ${enter}`, ['dim', `   # ${label}`]);
  terminal.line('Delete that folder when you are done. After a live or cluster lane it holds credentials.');
}

/** `platform-e2e run`. Returns the exit code. */
export async function superviseLane(flags: RunFlags, playwrightArgs: string[]): Promise<number> {
  const plan = await planRun(flags, playwrightArgs);
  const { lane, config, reproduce } = plan;
  const { harness, rehearsalUrl } = config.agent;
  const rehearsal = Boolean(flags.rehearse ?? rehearsalUrl);
  const partial = selectsTests(playwrightArgs);
  // --keep leaves one temp root, or two after a re-run.
  const kept: TempRoot[] = [];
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
        flags.rehearse && !flags.mode
          ? { ...config, install: { ...config.install, mode: 'routed' } }
          : config,
        PAGE_OBJECTS,
      ),
      reproduce,
      defects: plan.defects,
      flags,
    },
    (recording) => runLane(plan, flags, recording, kept),
  );
  for (const tempRoot of kept) await printKept(Terminal.for(flags), tempRoot);
  return exitCode;
}
