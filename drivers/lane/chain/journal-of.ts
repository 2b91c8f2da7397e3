import { z } from 'zod';
import { callOwn } from '../../core/user-code.ts';
import { readRunFile } from '../../platforms/babysitter/run-file.ts';
import type { Run, RunLocation } from './run.ts';
import { describeFinding, textField, type JournalEvent } from '../../platforms/babysitter/journal/event.ts';
import { endsRun, type EffectState } from '../../platforms/babysitter/journal/lifecycle.ts';
import { readJournal } from '../../platforms/babysitter/journal/read.ts';
import { readingSchema, type JournalReader } from '../../platforms/commands/reader.ts';
import { loadSigning, type Signing } from '../../platforms/babysitter/journal/signing.ts';
import type { RunState } from './states.ts';

export type RunEffect = EffectState & { value?: unknown };

/** A run's journal, whatever its format. */
export interface RunJournal {
  events: Pick<JournalEvent, 'seq' | 'type' | 'recordedAt' | 'data'>[];
  state: RunState;
  effects: RunEffect[];
  /** False where a reader says nothing of effects, so that an empty list means nothing. */
  knowsEffects: boolean;
  /** Empty when the journal is valid. */
  faults: string[];
  /** What the run did, without the ids and times that differ between two executions. */
  steps: string[];
  /** What the process returned. Undefined until the run has completed. */
  output(): Promise<unknown>;
}

export async function defaultJournal(dir: string, signing?: Signing): Promise<RunJournal> {
  const { events, state, effects, findings } = await readJournal(dir, signing);
  const completed = events.find((event) => event.type === 'RUN_COMPLETED');
  const outputRef = completed && textField(completed, 'outputRef');
  return {
    events,
    state,
    effects,
    knowsEffects: true,
    faults: findings.map(describeFinding),
    steps: events
      .filter((event) => /^(RUN_|EFFECT_(REQUESTED|RESOLVED|CANCELLED))/.test(event.type) || endsRun(event))
      .map((event) => [event.type, textField(event, 'invocationKey')].filter(Boolean).join(' ')),
    output: async () => (outputRef ? readRunFile(dir, outputRef, z.unknown()) : undefined),
  };
}

export async function ownJournal(reader: JournalReader, { id, dir }: RunLocation): Promise<RunJournal> {
  const { events, state, effects, output, faults } = await callOwn('journal.reader.read', readingSchema, () =>
    reader.read({ id, dir }),
  );
  const misplaced = events.findIndex(({ seq }, index) => seq !== index + 1);
  return {
    events,
    state,
    effects: effects ?? [],
    knowsEffects: effects !== undefined,
    faults: [
      ...(events.length === 0 ? ['There are no events'] : []),
      ...(misplaced < 0
        ? []
        : [`Event ${events[misplaced]?.seq ?? 0} stands where event ${misplaced + 1} belongs`]),
      ...faults,
    ],
    steps: events.map(({ type }) => type),
    output: () => Promise.resolve(output),
  };
}

/** By the config's reader, or else in babysitter's format. */
export async function journalOf(run: Run): Promise<RunJournal> {
  const { reader, signing } = run.target.config.journal;
  return reader ? ownJournal(reader, run) : defaultJournal(run.dir, await loadSigning(signing));
}

/** What a resolved effect was given. */
export async function valueOf(runDir: string, { resultRef, value }: RunEffect): Promise<unknown> {
  return resultRef
    ? (await readRunFile(runDir, resultRef, z.object({ value: z.unknown().optional() }))).value
    : value;
}
