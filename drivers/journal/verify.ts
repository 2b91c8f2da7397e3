import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { runsDirOf } from '../run/create.ts';
import { readRunFile } from '../run/run-file.ts';
import type { Run } from '../run/run.ts';
import { CheckFailure } from '../support/errors.ts';
import { list } from '../support/text.ts';
import { describeFinding, textField } from './event.ts';
import { readJournal, type Journal } from './read.ts';
import { loadSigning } from './signing.ts';
import { stateFault, type RunState } from './states.ts';

/** The run's journal, once it is where the layout says and breaks no rule. */
export async function validJournal(run: Run): Promise<Journal> {
  const expected = path.join(runsDirOf(run.target), run.id);
  if (path.relative(expected, run.dir) !== '') {
    throw new CheckFailure('The run is not where layout.runsDir says.', { expected, seen: run.dir });
  }
  const journal = await readJournal(run.dir, await loadSigning(run.target.platform.journal.signing));
  const [first, ...others] = journal.findings.map(describeFinding);
  if (first)
    throw new CheckFailure(`The journal is invalid. ${first}.`, { seen: list([first, ...others], '\n') });
  return journal;
}

export function requireState({ state, events }: Journal, expected: RunState): void {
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

/** What the process returned. Undefined until the run has completed. */
export async function outputOf(runDir: string, { events }: Journal): Promise<unknown> {
  const completed = events.find((event) => event.type === 'RUN_COMPLETED');
  const ref = completed && textField(completed, 'outputRef');
  return ref ? readRunFile(runDir, ref, z.unknown()) : undefined;
}

export async function requireOutput(runDir: string, journal: Journal, expected: unknown): Promise<void> {
  const output = await outputOf(runDir, journal);
  if (isDeepStrictEqual(output, expected)) return;
  throw new CheckFailure("The run's output is not what its results should give.", {
    expected: JSON.stringify(expected),
    seen: JSON.stringify(output ?? null),
  });
}
