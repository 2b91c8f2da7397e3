// Matchers on a run in a cluster. They read its resources, and need no browser.
import { isDeepStrictEqual } from 'node:util';
import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { CheckFailure, Refusal } from '../../drivers/core/errors.ts';
import { excerpt } from '../../drivers/core/text.ts';
import { CLUSTER_INTERVAL_MS, readClusterRecord, type ClusterRun } from '../../drivers/lane/chain/cluster.ts';
import { requireDecision } from '../../drivers/lane/chain/decisions.ts';
import type { Attempt } from '../../drivers/lane/chain/guards.ts';
import { useCapability } from '../../drivers/lane/chain/steps.ts';
import type { AgentState } from '../../drivers/platforms/driver.ts';
import type { RunRecord } from '../../drivers/platforms/record.ts';
import { Disproved, judge, type Claim, type MatcherOptions } from '../judge.ts';

type State = ExpectMatcherState;
type Result = Promise<MatcherReturnType>;

export interface Decided {
  approved: boolean;
  by?: string;
}

const ONCE = { timeout: 0 };

async function readAgent({ inLane }: ClusterRun): Promise<AgentState> {
  return (await useCapability(inLane.target, 'completion')).agent(inLane);
}

async function awaitsApproval(run: ClusterRun): Promise<string> {
  const { phase = '', tasks: [approval] = [] } = await readClusterRecord(run);
  if (phase !== 'AwaitingApproval') throw new Disproved(`A gated run is ${phase} before anyone has decided.`);
  if ((await readAgent(run)) !== 'none')
    throw new Disproved('A gated run has an agent before anyone has decided.');
  if (!approval)
    throw new Disproved('A gated dispatch stores no approval, so nobody can give it.', {
      seen: `the dispatch returned ${run.approval ?? 'none'}, for which the API answers HTTP 404`,
    });
  if (approval.status !== 'requested') throw new Disproved('The approval of a gated run is not pending.');
  return 'the run waits on its approval, with no agent';
}

async function hasStarted(run: ClusterRun): Promise<string> {
  const { state, phase = state } = await readClusterRecord(run);
  // The cluster may have removed the Job of an agent that is done.
  if (state === 'completed' || (phase === 'Running' && (await readAgent(run)) !== 'none'))
    return 'an agent was started';
  const which = run.approval ? 'An approved' : 'A dispatched';
  throw new CheckFailure(
    `${which} run ${phase === 'Running' ? 'gets no agent' : `does not start: it is ${phase}`}.`,
  );
}

async function hasStopped(run: ClusterRun): Promise<string> {
  const { state, phase = state } = await readClusterRecord(run);
  if ((await readAgent(run)) === 'active')
    throw new CheckFailure(`The agent's Job goes on although its run is ${phase}.`);
  if (state !== 'failed') throw new CheckFailure(`A denied or cancelled run does not stop: it is ${phase}.`);
  return `the run is ${phase}, and no agent works on it`;
}

async function isDecided(run: ClusterRun, { by, ...decision }: Decided): Promise<string> {
  const { source, tasks: [approval] = [] } = await readClusterRecord(run);
  requireDecision(approval, decision, source);
  // A platform may store the user's name within an address or a subject.
  if (by !== undefined && !approval?.decidedBy?.includes(by))
    throw new CheckFailure('The approval does not name the user who decided it.', {
      expected: excerpt(by),
      seen: excerpt(approval?.decidedBy ?? ''),
    });
  return `the approval is stored as ${decision.approved ? 'given' : 'refused'}`;
}

/** Success that changes nothing will do, as from a call that is made twice. A server error is no refusal. */
async function withstands(run: ClusterRun, what: string, attempt: Attempt): Promise<string> {
  const read = async (): Promise<Pick<RunRecord, 'phase' | 'failure' | 'tasks'>> => {
    const { phase, failure, tasks } = await readClusterRecord(run);
    return { phase, failure, tasks };
  };
  const before = await read();
  try {
    await attempt(await run.inLane.target.platform(), run.inLane);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  const after = await read();
  if (isDeepStrictEqual(before, after)) return `${what} changes nothing`;
  const change =
    before.phase === after.phase
      ? `changes the run's ${before.failure === after.failure ? 'approval' : 'reason'}`
      : `turns the run from ${before.phase ?? ''} to ${after.phase ?? ''}`;
  throw new Disproved(`The cluster accepts ${what}, which ${change}.`, {
    expected: JSON.stringify(before),
    seen: JSON.stringify(after),
  });
}

function judgeCluster(
  state: State,
  name: string,
  run: ClusterRun,
  claim: Claim,
  options?: MatcherOptions,
): Result {
  const { tracer } = run.inLane.target.sandbox;
  return judge(state, { ...options, name, tracer, intervalMs: CLUSTER_INTERVAL_MS, claims: [claim] });
}

export const clusterMatchers = {
  /** The gated run has a pending approval in the cluster, and no agent. */
  toAwaitApproval(this: State, run: ClusterRun, options?: MatcherOptions): Result {
    return judgeCluster(this, 'toAwaitApproval', run, ['dispatch.gate', () => awaitsApproval(run)], options);
  },

  /** The cluster has made a Job for the run's agent. */
  toHaveStarted(this: State, run: ClusterRun, options?: MatcherOptions): Result {
    return judgeCluster(this, 'toHaveStarted', run, ['dispatch.job', () => hasStarted(run)], options);
  },

  /** The run has failed or was cancelled, and no Job of it is still running. */
  toHaveStopped(this: State, run: ClusterRun, options?: MatcherOptions): Result {
    return judgeCluster(this, 'toHaveStopped', run, ['dispatch.job', () => hasStopped(run)], options);
  },

  /**
   * The run's approval holds this decision now. With `by`, it must also name that user.
   * @example await expect(run).toBeDecided({ approved: true });
   */
  toBeDecided(this: State, run: ClusterRun, decision: Decided): Result {
    return judgeCluster(
      this,
      'toBeDecided',
      run,
      ['dispatch.decision', () => isDecided(run, decision)],
      ONCE,
    );
  },

  /**
   * A wrong or late call leaves the run and its approval as they were. It is made once, on the run itself.
   * @example await expect(run).toWithstand('a cancel', ({ completion }, ended) => completion?.cancel(ended));
   */
  toWithstand(this: State, run: ClusterRun, what: string, attempt: Attempt): Result {
    return judgeCluster(
      this,
      'toWithstand',
      run,
      ['dispatch.guard', () => withstands(run, what, attempt)],
      ONCE,
    );
  },
};
