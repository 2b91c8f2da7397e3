import { whyLacking, type Need } from '../config/needs.ts';
import { runAll } from '../core/errors.ts';
import { check, type Tracer } from '../core/tracer.ts';
import { checkBins } from '../install/bins.ts';
import { tearDown } from '../teardown/teardown.ts';
import { Orchestrator } from './chain/orchestrator.ts';
import { describeValid, readValidRecord, requireOutput, requireState } from './chain/record.ts';
import { replayTwice } from './chain/replay.ts';
import { iterate } from './chain/steps.ts';
import { Target } from './chain/target.ts';
import { sharedInstall, tearDownInstall, type Lane } from './shared-install.ts';

/** Goes as far as the platform's stages and capabilities do. */
async function runEcho(target: Target): Promise<void> {
  const { tracer } = target.sandbox;
  const has = (...needs: Need[]): boolean => !whyLacking(target.config, ...needs);
  if (!has('create', 'echo')) return;
  const inputs = { text: 'smoke' };
  const run = await new Orchestrator(target).createRun('echo', { inputs });
  const advances = has('dispatch', 'steps');
  if (advances) await iterate(run);
  if (!has('journal')) return;
  const record = await check(
    tracer,
    'journal.valid',
    () => readValidRecord(run),
    (valid) => ({ note: describeValid(valid) }),
  );
  await check(tracer, 'journal.state', () => requireState(record, advances ? 'completed' : 'created'));
  if (!advances) return;
  await check(tracer, 'dispatch.output', () => requireOutput(record, { echo: inputs }));
  if (!has('replay')) return;
  await check(
    tracer,
    'journal.replay',
    () => replayTwice(run),
    ({ state }) => ({ note: `two copies replay to ${state}` }),
  );
}

/** The quickest proof that a release works: it installs, its bins start, and a run completes and replays. */
export function smoke(lane: Lane, tracer: Tracer): Promise<void> {
  const exercise = async (): Promise<void> => {
    const target = await Target.open(lane, await sharedInstall(lane, tracer), tracer);
    await runAll(
      () => checkBins(target),
      () => runEcho(target),
      () => target[Symbol.asyncDispose](),
      () => tearDown(target.sandbox, { stopMs: lane.config.timeouts.stopMs }),
    );
  };
  return runAll(exercise, () => tearDownInstall(lane, tracer));
}
