import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { runsDirOf } from './cli.ts';
import type { Run } from './run.ts';
import { CheckFailure } from '../../core/errors.ts';
import { list } from '../../core/text.ts';
import { journalOf, type RunJournal } from './journal-of.ts';
import { stateFault, type RunState } from './states.ts';

/** The run's journal, once it is where the layout says and breaks no rule. */
export async function validJournal(run: Run): Promise<RunJournal> {
  const runs = runsDirOf(run.target);
  const expected = path.join(runs, run.id);
  // In another format, a run may be a file of the runs folder, or a folder by another name.
  const inPlace = run.target.config.journal.reader
    ? `${run.dir}${path.sep}`.startsWith(path.join(runs, path.sep))
    : path.relative(expected, run.dir) === '';
  if (!inPlace)
    throw new CheckFailure('The run is not where layout.runsDir says.', { expected, seen: run.dir });
  const journal = await journalOf(run);
  const [first] = journal.faults;
  if (first)
    throw new CheckFailure(`The journal is invalid. ${first}.`, { seen: list(journal.faults, '\n') });
  return journal;
}

export function requireState({ state, events }: RunJournal, expected: RunState): void {
  const message = stateFault(state, expected);
  if (!message) return;
  const told = events
    .slice(-6)
    .map((event) => event.type + (event.data.status === 'error' ? ' (error)' : ''));
  throw new CheckFailure(message, {
    expected: `a run that is ${expected}`,
    seen: `the journal ends: ${told.join(', ')}`,
  });
}

export async function requireOutput(journal: RunJournal, expected: unknown): Promise<void> {
  const output = await journal.output();
  if (isDeepStrictEqual(output, expected)) return;
  throw new CheckFailure("The run's output is not what its results should give.", {
    expected: JSON.stringify(expected),
    seen: JSON.stringify(output ?? null),
  });
}
