import { rm } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { iterateOnce } from '../dispatch/effects.ts';
import { callCli } from '../run/cli.ts';
import * as replies from '../run/replies.ts';
import type { Run } from '../run/run.ts';
import { CheckFailure } from '../support/errors.ts';
import { removeTree } from '../support/files.ts';
import { changesBetween, snapshotTree } from '../support/snapshot.ts';
import { list } from '../support/text.ts';
import { copyRun } from './copy.ts';
import { textField } from './event.ts';
import { endsRun } from './lifecycle.ts';
import { readJournal, type Journal } from './read.ts';
import type { RunState } from './states.ts';
import { outputOf } from './verify.ts';

/** What a run came to, without the ids and times that differ between two executions. */
export interface Outcome {
  state: RunState;
  events: string[];
  output: unknown;
}

export async function outcomeOf(runDir: string, journal: Journal): Promise<Outcome> {
  const lifecycle = journal.events.filter(
    (event) => /^(RUN_|EFFECT_(REQUESTED|RESOLVED|CANCELLED))/.test(event.type) || endsRun(event),
  );
  return {
    state: journal.state,
    events: lifecycle.map((event) =>
      [event.type, textField(event, 'invocationKey')].filter(Boolean).join(' '),
    ),
    output: await outputOf(runDir, journal),
  };
}

/** Takes the state cache, the output and the ending away from a copy, so that the process must work them out again. */
async function replayCopy(run: Run, journal: Journal): Promise<Outcome> {
  await using copy = await copyRun(run);
  const { cwd, dir } = copy;
  const ending =
    journal.state === 'created' || journal.state === 'waiting' ? -1 : journal.events.findLastIndex(endsRun);
  const kept = ending < 0 ? journal.events.length : ending;
  await Promise.all([
    removeTree(path.join(dir, 'state')),
    ...journal.events.slice(kept).map(({ file }) => rm(path.join(dir, file))),
  ]);

  const { metadata } = await callCli(run.target, {
    args: ['run:rebuild-state', dir],
    reply: replies.rebuilt,
    cwd,
  });
  if (metadata.journalHead.seq !== kept) {
    throw new CheckFailure(`run:rebuild-state stopped at event ${metadata.journalHead.seq} of ${kept}.`);
  }
  await iterateOnce({ ...run, dir }, cwd);
  const outcome = await outcomeOf(dir, await readJournal(dir));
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
  const journal = await readJournal(run.dir);
  const first = await replayCopy(run, journal);
  requireSameOutcome('Two replays of the same journal', first, await replayCopy(run, journal));
  // A run between a post and the next iteration moves on when it is replayed.
  if (journal.state !== 'created')
    requireSameOutcome('The run and its replay', await outcomeOf(run.dir, journal), first);
  const touched = changesBetween(before, await snapshotTree(run.dir)).map(({ file }) => file);
  if (touched.length > 0)
    throw new CheckFailure(`Replaying a copy changed the original run: ${list(touched)}.`);
  return first;
}
