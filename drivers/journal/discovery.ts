import { callCli, type Target } from '../run/cli.ts';
import { runsDirOf } from '../run/create.ts';
import * as replies from '../run/replies.ts';
import type { Run } from '../run/run.ts';
import { CheckFailure } from '../support/errors.ts';
import { readJournal } from './read.ts';

/** A part of the platform that finds runs without being given their directory. */
export interface Discovery {
  /** Says how it found the run, or throws a `CheckFailure`. */
  discover(run: Run): Promise<string>;
}

/** The CLI finds the run by its id alone, and reads the same events as the framework does. */
export async function findByCli(target: Target, run: Run): Promise<string> {
  const { events } = await callCli(target, {
    args: ['run:events', run.id, '--runs-dir', runsDirOf(target)],
    reply: replies.events,
  });
  const [expected, seen] = [(await readJournal(run.dir)).events, events].map((all) =>
    all.map(({ seq, type }) => `${seq} ${type}`).join(', '),
  );
  if (expected !== seen)
    throw new CheckFailure('run:events shows other events than the journal holds.', { expected, seen });
  return 'the CLI finds the run by its id';
}
