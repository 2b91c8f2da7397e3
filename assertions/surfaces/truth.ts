import { z } from 'zod';
import { defaultJournal, journalOf, valueOf } from '../../drivers/lane/chain/journal-of.ts';
import type { Run } from '../../drivers/lane/chain/run.ts';
import type { RunRef, Truth } from '../../drivers/lane/chain/truth.ts';
import { FinalFailure } from '../../drivers/core/errors.ts';
import { Unobservable } from '../judge.ts';

const answerSchema = z.object({ text: z.string() });

/** Outside a lane there is no config, and so no reader but the default. */
const isOfLane = (run: RunRef): run is Run => 'target' in run;

async function journalTruth(run: RunRef, dir: string): Promise<Truth> {
  const { events, effects, knowsEffects, state } = await (isOfLane(run)
    ? journalOf(run)
    : defaultJournal(dir));
  const last = events.at(-1);
  if (!last) throw new Unobservable(`There is no journal in ${dir} to compare the page with.`);
  const values = await Promise.all(
    effects.filter(({ kind }) => kind === 'agent').map((effect) => valueOf(dir, effect)),
  );
  return {
    source: 'the journal',
    status: state === 'created' ? 'pending' : state,
    events,
    changedAt: Date.parse(last.recordedAt),
    ...(knowsEffects && {
      approvalPending: effects.some(({ kind, status }) => kind === 'breakpoint' && status === 'requested'),
      steps: effects,
      answers: values.flatMap((value) => answerSchema.safeParse(value).data?.text ?? []),
    }),
  };
}

export function hasTruth({ dir, truth }: RunRef): boolean {
  return dir !== undefined || truth !== undefined;
}

export function truthOf(run: RunRef): Promise<Truth> {
  if (run.truth) return run.truth();
  if (run.dir !== undefined) return journalTruth(run, run.dir);
  throw new FinalFailure(`There is nothing to compare the page with: the run ${run.id} has no "dir".`);
}
