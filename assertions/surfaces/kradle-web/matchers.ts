import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { CLUSTER_INTERVAL_MS, type ClusterRun } from '../../../drivers/lane/chain/cluster.ts';
import type { RunRef } from '../../../drivers/platforms/truth.ts';
import { CheckFailure } from '../../../drivers/core/errors.ts';
import { count, list } from '../../../drivers/core/text.ts';
import { Disproved, judge, Unobservable, type Claim, type MatcherOptions } from '../../judge.ts';
import { unlessFrozen } from '../page-watch.ts';
import { ErrorPage, type Surface } from '../surface.ts';
import { hasTruth, readTruth } from '../truth.ts';
import type { KradleWeb } from './kradle-web.ts';
import type { KradlePages } from './pages.ts';

type State = ExpectMatcherState;
type Result = Promise<MatcherReturnType>;

/** Only an error page is called a crash, so that a record of that defect hides no other. */
async function unlessCrashed<T>(message: string, look: Promise<T>): Promise<T> {
  try {
    return await look;
  } catch (error) {
    if (!(error instanceof ErrorPage)) throw error;
    throw new Disproved(message, { seen: error.problem.seen ?? error.problem.message });
  }
}

async function showsDecision(pages: KradlePages, run: RunRef, approved: boolean): Promise<string> {
  const crash = 'The approval inbox crashes when it is loaded after a decision.';
  if (await unlessCrashed(crash, pages.showsApproval(run)))
    throw new CheckFailure('The inbox still asks for an approval that has been decided.');
  const [expected, shown] = [approved ? 'approved' : 'denied', await pages.readDecisions()];
  if (shown.includes(expected)) return `the inbox lists the approval as ${expected}`;
  throw new CheckFailure(`The inbox does not list the approval as ${expected}.`, {
    seen: list(shown) || 'no decision',
  });
}

async function listsEveryRun(surface: Surface, runs: readonly RunRef[]): Promise<string> {
  const ids = await unlessFrozen(surface, surface.readList());
  const found = runs.filter(({ id }) => ids.includes(id));
  if (found.length === runs.length) return `${surface.name} lists all ${runs.length} runs`;
  const lacksNewest = found.length > 0 && found.every((run, index) => run === runs[index]);
  throw new CheckFailure(
    lacksNewest
      ? `${surface.name} lists only the ${ids.length} oldest runs, so the newest cannot be found.`
      : `${surface.name} does not list all of ${runs.length} runs.`,
    { expected: count(runs.length, 'run'), seen: `${found.length} of them` },
  );
}

async function rendersDetail(pages: KradlePages, run: RunRef): Promise<string> {
  const shown = await unlessCrashed("The run's detail page crashes.", pages.readDetail(run));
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
  if (await other.pages.pageNaming(run)) throw leak('in its inbox or the source of a page');
  if (await run.isServedTo({ org: other.org })) throw leak('through its API');
  return `the org ${other.org} does not see the run`;
}

async function hiddenFromVisitor(own: KradleWeb, visitor: KradleWeb, run: ClusterRun): Promise<string> {
  const seen = await visitor.pages.pageOpenToAll(run);
  if (seen)
    throw new Disproved('A signed-out visitor gets a page of the org, and is not just asked to sign in.', {
      seen,
    });
  if (await run.isServedTo({ signedOut: true }))
    throw new Disproved(`A signed-out visitor can read the run ${run.id} through the API.`);
  const context = visitor.pages.page.context();
  const cookies = await own.pages.page.context().cookies();
  await context.addCookies(cookies.map((cookie) => ({ ...cookie, value: 'expired' })));
  const leak = await visitor.pages.pageNaming(run).finally(() => context.clearCookies());
  if (leak)
    throw new Disproved("A visitor whose session cookie is not valid sees the org's runs.", { seen: leak });
  return 'a signed-out visitor is asked to sign in, and sees nothing';
}

function judgeOrg(
  state: State,
  name: string,
  own: KradleWeb,
  claim: Claim,
  options?: MatcherOptions,
): Result {
  return judge(state, {
    ...options,
    name,
    tracer: own.pages.tracer,
    intervalMs: CLUSTER_INTERVAL_MS,
    claims: [claim],
  });
}

export const kradleMatchers = {
  /** The run's detail page renders, with its phase. */
  toRenderDetail(this: State, own: KradleWeb, run: RunRef, options?: MatcherOptions): Result {
    return judgeOrg(this, 'toRenderDetail', own, ['ui.detail', () => rendersDetail(own.pages, run)], options);
  },

  /** The inbox, loaded again, has the run's approval among the decided ones, and no longer asks for it. */
  toShowDecision(
    this: State,
    own: KradleWeb,
    run: RunRef,
    { approved, timeout }: MatcherOptions & { approved: boolean },
  ): Result {
    const look = (): Promise<string> => showsDecision(own.pages, run, approved);
    return judgeOrg(this, 'toShowDecision', own, ['ui.decided', look], { timeout });
  },

  /** The open list has each of these runs, which are given oldest first. */
  toListEveryRun(this: State, surface: Surface, runs: readonly RunRef[], options?: MatcherOptions): Result {
    const claims: Claim[] = [['ui.many', () => listsEveryRun(surface, runs)]];
    return judge(this, {
      ...options,
      name: 'toListEveryRun',
      tracer: surface.tracer,
      intervalMs: CLUSTER_INTERVAL_MS,
      claims,
    });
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
    const look = (): Promise<string> => absentBeside(own, run, () => hiddenFromVisitor(own, visitor, run));
    return judgeOrg(this, 'toHideFromVisitor', own, ['ui.signed-out', look], options);
  },
};
