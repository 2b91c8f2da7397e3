import { z } from 'zod';
import { readJournal } from '../../drivers/journal/read.ts';
import { readRunFile } from '../../drivers/run/run-file.ts';
import type { RunRef, Truth } from '../../drivers/run/truth.ts';
import { FinalFailure } from '../../drivers/support/errors.ts';
import { Unobservable } from '../judge.ts';

const answerSchema = z.object({ value: z.object({ text: z.string() }).optional().catch(undefined) });

async function journalTruth(dir: string): Promise<Truth> {
  const { events, effects, state } = await readJournal(dir);
  const last = events.at(-1);
  if (!last) throw new Unobservable(`There is no journal in ${dir} to compare the page with.`);
  const answered = effects.flatMap(({ kind, resultRef }) =>
    kind === 'agent' && resultRef ? [readRunFile(dir, resultRef, answerSchema)] : [],
  );
  return {
    source: 'the journal',
    status: state === 'created' ? 'pending' : state,
    approvalPending: effects.some(({ kind, status }) => kind === 'breakpoint' && status === 'requested'),
    events,
    steps: effects,
    answers: (await Promise.all(answered)).flatMap(({ value }) => value?.text ?? []),
    changedAt: Date.parse(last.recordedAt),
  };
}

export function hasTruth({ dir, truth }: RunRef): boolean {
  return dir !== undefined || truth !== undefined;
}

export function truthOf(run: RunRef): Promise<Truth> {
  if (run.truth) return run.truth();
  if (run.dir !== undefined) return journalTruth(run.dir);
  throw new FinalFailure(`There is nothing to compare the page with: the run ${run.id} has no "dir".`);
}
