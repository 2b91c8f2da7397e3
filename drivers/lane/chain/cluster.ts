import { selectDriver } from '../../config/driver.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { CheckFailure, FinalFailure } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { excerpt } from '../../core/text.ts';
import { check, type Tracer } from '../../core/tracer.ts';
import type { Platform } from '../../platforms/driver.ts';
import { toTruth, type RunRef, type Truth } from '../../platforms/truth.ts';
import { Orchestrator } from './orchestrator.ts';
import { readRecord } from './record.ts';
import { useCapability } from './steps.ts';
import { Target } from './target.ts';

type Tenants = NonNullable<Platform['tenants']>;

export interface ClusterRun extends RunRef {
  truth: () => Promise<Truth>;
  /** Whether the API hands out the run under another org, or without a session. */
  isServedTo(asker: { org?: string; signedOut?: boolean }): Promise<boolean>;
}

/** A deployed platform, signed in to. What a test makes through it is removed when it is disposed. */
export class Cluster implements AsyncDisposable {
  readonly url: string;
  readonly org: string;
  readonly otherOrg: string;
  /** @internal */
  readonly cookies: Tenants['cookies'];
  readonly #target: Target;
  readonly #tenants: Tenants;

  private constructor(target: Target, tenants: Tenants) {
    [this.#target, this.#tenants] = [target, tenants];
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

  /** Creates a run. A gated one waits for an approval, and so starts no agent. */
  async dispatch({ gated = false } = {}): Promise<ClusterRun> {
    const run = await new Orchestrator(this.#target).createRun(gated ? 'approval' : 'one-task');
    return {
      ...run,
      truth: async () => toTruth(await readRecord(run)),
      isServedTo: async (asker) => this.#tenants.isServedTo(run, asker),
    };
  }

  /** Ends the run as the config says: through the callback, or by waiting for the cluster's own agent. */
  async complete({ id }: ClusterRun): Promise<void> {
    const run = { id, dir: this.#target.project, target: this.#target };
    const completion = await useCapability(this.#target, 'completion');
    const { by, timeoutMs } = completion;
    const requireCompleted = async (): Promise<void> => {
      const { state, phase = state, failure } = await readRecord(run);
      if (state === 'failed')
        throw new FinalFailure(`The run ${id} ended as ${phase}${failure ? `: ${excerpt(failure)}` : ''}.`);
      if (state !== 'completed')
        throw new CheckFailure(`The run ${id} is still ${phase}, and was not completed by the ${by}.`);
    };
    const complete = async (): Promise<void> => {
      await completion.request(run);
      await pollUntilItHolds(
        { reason: 'the run to complete', timeoutMs, intervalMs: 1000 },
        requireCompleted,
      );
    };
    await check(this.#target.sandbox.tracer, 'dispatch.phase', complete, () => ({
      note: `the run was completed by the ${by}`,
      facts: { endedBy: by },
    }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#target[Symbol.asyncDispose]();
  }
}
