import { check, type Tracer } from '../core/tracer.ts';
import { iterate } from './chain/effects.ts';
import { checkBins } from '../install/bins.ts';
import { replayTwice } from './chain/replay.ts';
import { requireOutput, requireState, validJournal } from './chain/verify.ts';
import type { Target } from './chain/cli.ts';
import { createRun } from './chain/create.ts';
import { count } from '../core/text.ts';
import { tearDown } from '../teardown/teardown.ts';
import { whyNoReplay } from './applicable.ts';
import { sharedInstall, tearDownInstall, type Lane } from './shared-install.ts';
import { openTarget } from './target.ts';

async function trivialRun(target: Target): Promise<void> {
  const { tracer } = target.sandbox;
  const { stages } = target.config;
  if (!stages.includes('create')) return;
  const inputs = { text: 'smoke' };
  const run = await createRun(target, 'echo', { inputs });
  const advances = stages.includes('dispatch');
  if (advances) await iterate(run);
  if (!stages.includes('journal')) return;
  const journal = await check(
    tracer,
    'journal.valid',
    () => validJournal(run),
    ({ events }) => ({ note: count(events.length, 'valid event') }),
  );
  await check(tracer, 'journal.state', () => requireState(journal, advances ? 'completed' : 'created'));
  if (!advances) return;
  await check(tracer, 'dispatch.output', () => requireOutput(journal, { echo: inputs }));
  if (whyNoReplay(target.config)) return;
  await check(
    tracer,
    'journal.replay',
    () => replayTwice(run),
    ({ state }) => ({ note: `two copies replay to ${state}` }),
  );
}

/** Runs every step whatever happens, and throws the first failure. */
async function all(...steps: (() => Promise<void>)[]): Promise<void> {
  const failures: unknown[] = [];
  for (const step of steps) await step().catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw failures[0];
}

/** The quickest proof that a release works: it installs, its bins start, and a run completes and replays. */
export function smoke(lane: Lane, tracer: Tracer): Promise<void> {
  const exercise = async (): Promise<void> => {
    const target = await openTarget(lane, await sharedInstall(lane, tracer), tracer);
    await all(
      () => checkBins(target),
      () => trivialRun(target),
      () => tearDown(target.sandbox, { stopMs: lane.config.timeouts.stopMs }),
    );
  };
  return all(exercise, () => tearDownInstall(lane, tracer));
}
