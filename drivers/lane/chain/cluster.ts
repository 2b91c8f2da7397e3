import { selectDriver } from '../../config/driver.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { CheckFailure, FinalFailure, UsageError } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { excerpt } from '../../core/text.ts';
import { check, type Tracer } from '../../core/tracer.ts';
import type { Platform } from '../../platforms/driver.ts';
import { hasEnded, type RunRecord } from '../../platforms/record.ts';
import { toTruth, type RunRef, type Truth } from '../../platforms/truth.ts';
import { Orchestrator } from './orchestrator.ts';
import { readRecord } from './record.ts';
import { useCapability } from './steps.ts';
import { Target, type Run } from './target.ts';

type Tenants = NonNullable<Platform['tenants']>;
type Completion = NonNullable<Platform['completion']>;

/** The longest pause between two looks at a cluster, each of which starts a process or more on its server. */
export const CLUSTER_INTERVAL_MS = 1000;

const ENDINGS_LEFT_OUT =
  "The cluster's own agent ends the runs, so the standard tests of endings are left out: a failure, a cancel and a late result.";

/** A run in a cluster. */
export interface ClusterRun extends RunRef {
  /** Reads what the run's resource holds, with which the UIs are compared. */
  truth: () => Promise<Truth>;
  /** Whether the API hands out the run under another org, or without a valid session. */
  isServedTo(asker: { org?: string; signedOut?: boolean }): Promise<boolean>;
  /** False once the run has been deleted. */
  exists(): Promise<boolean>;
  /** @internal */
  inLane: Run;
}

/** The run's record, with no other approval than the one that `run` names. */
export async function readClusterRecord({
  inLane,
  approval,
}: Pick<ClusterRun, 'inLane' | 'approval'>): Promise<RunRecord> {
  const record = await readRecord(inLane);
  return { ...record, tasks: record.tasks?.filter(({ id }) => id === approval) };
}

/** A deployed platform, with a signed-in session. What a test creates through it is removed when the test ends. */
export class Cluster implements AsyncDisposable {
  /** The address of kradle-web. */
  readonly url: string;
  /** The lane's own org. */
  readonly org: string;
  /** An org that must not see the lane's runs. */
  readonly otherOrg: string;
  /** The user who is signed in. */
  readonly username: string;
  /** @internal */
  readonly cookies: Tenants['cookies'];
  readonly #target: Target;
  readonly #tenants: Tenants;

  private constructor(target: Target, tenants: Tenants) {
    [this.#target, this.#tenants, this.username] = [target, tenants, target.config.cluster.username];
    ({ url: this.url, org: this.org, otherOrg: this.otherOrg, cookies: this.cookies } = tenants);
  }

  /** @internal */
  static async attach(
    { config, tempRoot }: { config: LaneConfig; tempRoot: TempRoot },
    tracer: Tracer,
  ): Promise<Cluster> {
    const sandbox = await Sandbox.create(tempRoot, { tracer });
    // Nothing is installed, so the prefix is the sandbox's own empty one.
    const installation = { prefix: sandbox.prefix, modules: sandbox.prefix };
    const driver = selectDriver({ ...config, kind: 'cluster' });
    const target = new Target({ config, installation, sandbox, driver });
    return new Cluster(target, await useCapability(target, 'tenants'));
  }

  /** Gives the driver's own calls, with no checks around them. */
  platform(): Promise<Platform> {
    return this.#target.platform();
  }

  /** Creates a run. A gated one waits for an approval, and so starts no agent. */
  async dispatch({ gated = false } = {}): Promise<ClusterRun> {
    const run: Run & RunRef = await new Orchestrator(this.#target).createRun(gated ? 'approval' : 'one-task');
    return this.#refer(run, run.approval);
  }

  #refer(inLane: Run, approval: string | undefined): ClusterRun {
    return {
      id: inLane.id,
      approval,
      inLane,
      truth: async () => toTruth(await readClusterRecord({ inLane, approval })),
      exists: async () => (await useCapability(this.#target, 'completion')).exists(inLane),
      isServedTo: async (asker) => this.#tenants.isServedTo(inLane, asker),
    };
  }

  /** Asks for a further approval through the API, as an integration does. Returns the run with that as its `approval`. */
  async requestApproval({ inLane }: ClusterRun): Promise<ClusterRun> {
    const completion = await useCapability(this.#target, 'completion');
    const approval = await check(
      this.#target.sandbox.tracer,
      'create.seed',
      () => completion.requestApproval(inLane),
      () => ({ note: 'requested an approval through the API' }),
    );
    return this.#refer(inLane, approval);
  }

  /** Gives the run's approval through the API. */
  approve(run: ClusterRun): Promise<void> {
    return this.#decide(run, 'approve');
  }

  /** Rejects the run's approval through the API. */
  reject(run: ClusterRun): Promise<void> {
    return this.#decide(run, 'reject');
  }

  async #decide({ inLane, approval }: ClusterRun, verb: 'approve' | 'reject'): Promise<void> {
    if (!approval)
      throw new UsageError(
        `cluster.${verb} got a run that has no approval.`,
        'Use cluster.dispatch({ gated: true }), or what cluster.requestApproval(run) returns.',
      );
    const approvals = await useCapability(this.#target, 'approvals');
    await check(this.#target.sandbox.tracer, 'dispatch.decision', () => approvals[verb]?.(inLane, approval));
  }

  /** Ends the run as the config says: through the callback, or by waiting for the cluster's own agent. */
  async complete(run: ClusterRun): Promise<void> {
    const completion = await useCapability(this.#target, 'completion');
    await this.#end(run, 'completed', completion.by, () => completion.request(run.inLane));
  }

  /** Plays an agent that fails. The run must keep the reason. */
  async fail(run: ClusterRun, reason: string): Promise<void> {
    await this.#end(run, 'Failed', 'callback', (completion) => completion.fail(run.inLane, reason), reason);
  }

  /** Cancels the run through the API. */
  async cancel(run: ClusterRun): Promise<void> {
    await this.#end(run, 'Cancelled', 'API', (completion) => completion.cancel(run.inLane));
  }

  /** `ending` is a state or a phase. */
  async #end(
    { id, inLane }: ClusterRun,
    ending: string,
    by: string,
    request: (completion: Completion) => unknown,
    reason?: string,
  ): Promise<void> {
    const completion = await useCapability(this.#target, 'completion');
    const ended = ending.toLowerCase();
    const requireEnding = async (): Promise<void> => {
      const { state, phase = state, failure } = await readRecord(inLane);
      if (!hasEnded(state))
        throw new CheckFailure(`The run ${id} is still ${phase}, and was not ${ended} by the ${by}.`);
      if (state !== ending && phase !== ending)
        throw new FinalFailure(`The run ${id} ended as ${phase}${failure ? `: ${excerpt(failure)}` : ''}.`);
      if (reason !== undefined && failure !== reason)
        throw new FinalFailure("The run does not keep the agent's reason for its failure.", {
          expected: JSON.stringify(reason),
          seen: JSON.stringify(failure ?? null),
        });
    };
    const end = async (): Promise<void> => {
      await request(completion);
      const { timeoutMs } = completion;
      await pollUntilItHolds(
        { reason: 'the run to end', timeoutMs, intervalMs: CLUSTER_INTERVAL_MS },
        requireEnding,
      );
    };
    await check(this.#target.sandbox.tracer, 'dispatch.phase', end, () => ({
      note: `the run was ${ended} by the ${by}`,
      facts: ending === 'completed' ? { endedBy: by } : {},
      warnings: by === 'agent' ? [ENDINGS_LEFT_OUT] : [],
    }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#target[Symbol.asyncDispose]();
  }
}
