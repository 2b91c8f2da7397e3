import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import type { ClusterRun } from '../../../drivers/lane/chain/cluster.ts';
import type { RunRef } from '../../../drivers/platforms/truth.ts';
import { CheckFailure, FinalFailure } from '../../../drivers/core/errors.ts';
import { Disproved, judge, Unobservable, type Claim, type MatcherOptions } from '../../judge.ts';
import { hasTruth, readTruth } from '../truth.ts';
import type { KradleWeb } from './kradle-web.ts';
import type { KradlePages } from './pages.ts';

type State = ExpectMatcherState;
type Result = Promise<MatcherReturnType>;

async function rendersDetail(pages: KradlePages, run: RunRef): Promise<string> {
  const shown = await pages.readDetail(run).catch((error: unknown) => {
    if (!(error instanceof FinalFailure)) throw error;
    throw new Disproved(`The run's detail page crashes. ${error.problem.message}`, {
      seen: error.problem.seen,
    });
  });
  if (shown === undefined)
    throw new CheckFailure(`The detail page of ${run.id} says that there is no such run.`);
  const { phase = shown } = hasTruth(run) ? await readTruth(run) : {};
  if (shown === phase) return `the detail page shows ${shown}`;
  throw new CheckFailure(`The detail page shows the run as ${shown}, but its resource is ${phase}.`);
}

/** A failed read and an unknown org both look like an empty list. So the run must show where it belongs, before and after. */
async function absentBeside(own: KradleWeb, run: RunRef, absent: () => Promise<string>): Promise<string> {
  const requirePresent = async (): Promise<void> => {
    if (!(await own.pages.readList()).includes(run.id))
      throw new Unobservable(
        `The org ${own.org} does not list its own run, so its absence elsewhere shows nothing.`,
      );
  };
  await requirePresent();
  const note = await absent();
  await requirePresent();
  return note;
}

async function hiddenFromOrg(other: KradleWeb, run: ClusterRun): Promise<string> {
  const leak = (where: string): Disproved =>
    new Disproved(`The org ${other.org} sees another org's run ${run.id}, ${where}.`);
  await other.board.openList();
  if ((await other.board.readList()).includes(run.id)) throw leak('on its board');
  if ((await other.pages.readList()).includes(run.id)) throw leak('in its run list');
  if ((await other.pages.readDetail(run)) !== undefined) throw leak('on a detail page');
  if (await run.isServedTo({ org: other.org })) throw leak('through its API');
  return `the org ${other.org} does not see the run`;
}

async function hiddenFromVisitor(visitor: KradleWeb, run: ClusterRun): Promise<string> {
  const seen = await visitor.pages.pageOpenToAll(run);
  if (seen)
    throw new Disproved('A signed-out visitor gets a page of the org, and is not just asked to sign in.', {
      seen,
    });
  if (await run.isServedTo({ signedOut: true }))
    throw new Disproved(`A signed-out visitor can read the run ${run.id} through the API.`);
  return 'a signed-out visitor is asked to sign in, and sees nothing';
}

function judgeOrg(
  state: State,
  name: string,
  own: KradleWeb,
  claim: Claim,
  options?: MatcherOptions,
): Result {
  return judge(state, { ...options, name, tracer: own.pages.tracer, claims: [claim] });
}

export const kradleMatchers = {
  /** The run's detail page renders, with its phase. */
  toRenderDetail(this: State, own: KradleWeb, run: RunRef, options?: MatcherOptions): Result {
    return judgeOrg(this, 'toRenderDetail', own, ['ui.detail', () => rendersDetail(own.pages, run)], options);
  },

  /** The run shows in this org, and nowhere in the other's pages or API. */
  toHideFromOrg(
    this: State,
    own: KradleWeb,
    run: ClusterRun,
    other: KradleWeb,
    options?: MatcherOptions,
  ): Result {
    const look = (): Promise<string> => absentBeside(own, run, () => hiddenFromOrg(other, run));
    return judgeOrg(this, 'toHideFromOrg', own, ['ui.isolation', look], options);
  },

  /** The run shows in this org, whose pages and API give a signed-out visitor nothing. */
  toHideFromVisitor(
    this: State,
    own: KradleWeb,
    run: ClusterRun,
    visitor: KradleWeb,
    options?: MatcherOptions,
  ): Result {
    const look = (): Promise<string> => absentBeside(own, run, () => hiddenFromVisitor(visitor, run));
    return judgeOrg(this, 'toHideFromVisitor', own, ['ui.signed-out', look], options);
  },
};
