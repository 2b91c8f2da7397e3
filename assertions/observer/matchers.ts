import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { readJournal, type Journal } from '../../drivers/journal/read.ts';
import type { RunLocation } from '../../drivers/run/run.ts';
import { CheckFailure } from '../../drivers/support/errors.ts';
import { count, list } from '../../drivers/support/text.ts';
import { judge, Unobservable, type Claim, type MatcherOptions } from '../judge.ts';
import { disagreements } from './mirror.ts';
import type { Observer } from './observer.ts';
import { readBoard, readRunView, type ObserverStatus } from './view.ts';

function judgeObserver(
  state: ExpectMatcherState,
  name: string,
  { tracer }: Observer,
  options: MatcherOptions,
  claim: Claim,
): Promise<MatcherReturnType> {
  return judge(state, { name, tracer, claims: [claim], timeout: options.timeout });
}

async function journalToCompare(run: RunLocation): Promise<Journal> {
  const journal = await readJournal(run.dir);
  if (journal.events.length === 0)
    throw new Unobservable(`There is no journal in ${run.dir} to compare the page with.`);
  return journal;
}

export const observerMatchers = {
  /** The open board has a card for the run. */
  toListRun(
    this: ExpectMatcherState,
    observer: Observer,
    run: RunLocation,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeObserver(this, 'toListRun', observer, options, [
      'ui.listed',
      async () => {
        const ids = await readBoard(observer.page);
        if (ids.includes(run.id)) return 'the board lists the run';
        throw new CheckFailure(`The observer's board does not list the run ${run.id}.`, {
          seen: `it lists ${list(ids) || 'no run'}`,
        });
      },
    ]);
  },

  /** The run's open page shows this status. */
  toShowStatus(
    this: ExpectMatcherState,
    observer: Observer,
    run: RunLocation,
    expected: ObserverStatus,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeObserver(this, 'toShowStatus', observer, options, [
      'ui.status',
      async () => {
        const { status } = await readRunView(observer.page, run.id);
        if (status === expected) return `the page shows ${status}`;
        throw new CheckFailure(`The observer shows the run as ${status}, not ${expected}.`, {
          expected,
          seen: status,
        });
      },
    ]);
  },

  /** The run's open page shows the journal's events, steps and status, and nothing else. */
  toMirrorJournal(
    this: ExpectMatcherState,
    observer: Observer,
    run: RunLocation,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeObserver(this, 'toMirrorJournal', observer, options, [
      'ui.mirror',
      async () => {
        const view = await readRunView(observer.page, run.id);
        const found = disagreements(view, await journalToCompare(run));
        if (!found[0]) return `the page mirrors ${count(view.events.length, 'event')}`;
        throw new CheckFailure(`The observer does not mirror the journal: ${found[0]}.`, {
          seen: list(found, '\n'),
        });
      },
    ]);
  },

  /** The journal's latest event was announced on the stream, and the page has not loaded again since `open`. */
  toHaveStreamed(
    this: ExpectMatcherState,
    observer: Observer,
    run: RunLocation,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeObserver(this, 'toHaveStreamed', observer, options, [
      'ui.stream',
      async () => {
        await readRunView(observer.page, run.id);
        const [stream, { events }] = await Promise.all([observer.stream(), journalToCompare(run)]);
        if (stream.loads > 0)
          throw new CheckFailure(
            `The observer's page loaded again ${count(stream.loads, 'time')} instead of updating in place.`,
          );
        // The page also polls, so a changed DOM alone does not show that the stream works.
        const latest = events.at(-1);
        if (latest && (stream.lastUpdateOf(run.id) ?? 0) >= Date.parse(latest.recordedAt))
          return 'pushed with no reload';
        throw new CheckFailure(
          `The observer pushed no update for the run after event ${latest?.seq ?? 0} (${latest?.type ?? ''}).`,
          {
            seen: stream.lastUpdateOf(run.id)
              ? 'only earlier update frames'
              : 'no update frame names the run',
          },
        );
      },
    ]);
  },
};
