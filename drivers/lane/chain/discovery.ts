import type { Target } from './cli.ts';
import { commandsOf, verbOf } from './commands-of.ts';
import type { Run } from './run.ts';
import { CheckFailure } from '../../core/errors.ts';
import { journalOf } from './journal-of.ts';

/** A part of the platform that finds runs without being given their directory. */
export interface Discovery {
  /** Says how it found the run, or throws a `CheckFailure`. */
  discover(run: Run): Promise<string>;
  /** Why it cannot be asked, if so. */
  readonly cannotDiscover?: string;
}

/** The CLI finds the run by its id alone, and reads the same events as the framework does. */
export async function findByCli(target: Target, run: Run): Promise<string> {
  const events = await commandsOf(target).events(target, run.id);
  const [expected, seen] = [(await journalOf(run)).events, events].map((all) =>
    all.map(({ seq, type }) => `${seq} ${type}`).join(', '),
  );
  if (expected !== seen)
    throw new CheckFailure(`${verbOf(target, 'events')} shows other events than the journal holds.`, {
      expected,
      seen,
    });
  return 'the CLI finds the run by its id';
}
