import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { iterateOnce } from './effects.ts';
import { callOwn } from '../../core/user-code.ts';
import { callCli } from './cli.ts';
import * as replies from '../../platforms/babysitter/replies.ts';
import type { Run } from './run.ts';
import { CheckFailure } from '../../core/errors.ts';
import { changesBetween, removeTree, snapshotTree } from '../../core/files.ts';
import { list } from '../../core/text.ts';
import { copyRun } from './copy.ts';
import { journalOf, type RunJournal } from './journal-of.ts';
import { endsRun } from '../../platforms/babysitter/journal/lifecycle.ts';
import { readJournal } from '../../platforms/babysitter/journal/read.ts';
import { hasEnded, type RunState } from './states.ts';

/** What a run came to, without the ids and times that differ between two executions. */
export interface Outcome {
  state: RunState;
  events: string[];
  output: unknown;
}

export async function outcomeOf(journal: RunJournal): Promise<Outcome> {
  return { state: journal.state, events: journal.steps, output: await journal.output() };
}

/** Takes the state cache, the output and the ending away. Returns the number of events that are left. */
async function rewind(copy: Run): Promise<number> {
  const { id, dir, target } = copy;
  const { reader } = target.config.journal;
  if (reader) {
    await callOwn('journal.reader.rewind', z.unknown(), () => reader.rewind?.({ id, dir }));
    const { state, events } = await journalOf(copy);
    // Else the replay would have nothing to work out, and could not fail.
    if (hasEnded(state))
      throw new CheckFailure(`After the config's journal.reader.rewind, the run is still ${state}.`);
    return events.length;
  }
  const { state, events } = await readJournal(dir);
  const ending = hasEnded(state) ? events.findLastIndex(endsRun) : -1;
  const kept = ending < 0 ? events.length : ending;
  await Promise.all([
    removeTree(path.join(dir, 'state')),
    ...events.slice(kept).map(({ file }) => rm(path.join(dir, file))),
  ]);
  return kept;
}

/** Rewinds a copy, so that the process must work its ending out again. */
async function replayCopy(run: Run): Promise<Outcome> {
  await using place = await copyRun(run);
  const { cwd, dir } = place;
  const copy = { ...run, dir };
  const kept = await rewind(copy);
  // The default commands have two more verbs, which must agree with the journal.
  const asksMore = !run.target.config.orchestrator?.commands;
  if (asksMore) {
    const { metadata } = await callCli(run.target, {
      args: ['run:rebuild-state', dir],
      reply: replies.rebuilt,
      cwd,
    });
    if (metadata.journalHead.seq !== kept)
      throw new CheckFailure(`run:rebuild-state stopped at event ${metadata.journalHead.seq} of ${kept}.`);
  }
  await iterateOnce(copy, cwd);
  const outcome = await outcomeOf(await journalOf(copy));
  if (!asksMore) return outcome;
  const { state } = await callCli(run.target, { args: ['run:status', dir], reply: replies.status, cwd });
  if (state !== outcome.state)
    throw new CheckFailure(
      `run:status calls a replayed run ${state}, but its journal says ${outcome.state}.`,
    );
  return outcome;
}

export function requireSameOutcome(what: string, expected: Outcome, seen: Outcome): void {
  const field = (['state', 'events', 'output'] as const).find(
    (key) => !isDeepStrictEqual(expected[key], seen[key]),
  );
  if (!field) return;
  const show = (outcome: Outcome): string => JSON.stringify(outcome[field] ?? null);
  throw new CheckFailure(`${what} differ in their ${field}.`, { expected: show(expected), seen: show(seen) });
}

/** Replays two copies of a run. They must agree with each other and with the original, and leave it untouched. */
export async function replayTwice(run: Run): Promise<Outcome> {
  const before = await snapshotTree(run.dir);
  const journal = await journalOf(run);
  const first = await replayCopy(run);
  requireSameOutcome('Two replays of the same journal', first, await replayCopy(run));
  // A run between a post and the next iteration moves on when it is replayed.
  if (journal.state !== 'created')
    requireSameOutcome('The run and its replay', await outcomeOf(journal), first);
  const touched = changesBetween(before, await snapshotTree(run.dir)).map(({ file }) => file);
  if (touched.length > 0)
    throw new CheckFailure(`Replaying a copy changed the original run: ${list(touched)}.`);
  return first;
}
