import { z } from 'zod';
import { check } from '../../core/tracer.ts';
import type { Timeouts } from '../../config/schema.ts';
import type { RunRef, Truth } from '../../lane/chain/truth.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { CheckFailure, FinalFailure } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { excerpt } from '../../core/text.ts';
import { Created } from './created.ts';
import { kubectlFor, type Kube } from './kubectl.ts';
import { statusOfPhase } from './phases.ts';
import type { ClusterSettings } from './schema.ts';
import { seed } from './seed.ts';
import { bodyOf, send, type Api, type Session } from './session.ts';
import { checkRemoved } from './teardown.ts';

const manifestSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), namespace: z.string().optional() }),
  status: z.looseObject({ phase: z.string().optional(), failureReason: z.string().optional() }).optional(),
});
const storedSchema = z.object({ resource: manifestSchema });
const dispatchSchema = z.object({
  run: manifestSchema,
  approval: manifestSchema.nullish(),
  runApplyError: z.unknown().optional(),
  runStatusApplyError: z.unknown().optional(),
});

export interface ClusterRun extends RunRef {
  truth: () => Promise<Truth>;
  /** Whether the API hands out the run under another org, or without a session. */
  isServedTo(asker: { org?: string; signedOut?: boolean }): Promise<boolean>;
}

interface Attachment {
  tempRoot: TempRoot;
  settings: ClusterSettings;
  timeouts: Timeouts;
  session: Session;
  api: Api;
  kube: Kube;
}

/** A deployed stack, signed in to. It writes only to its own org, and removes what it made when it is disposed. */
export class Cluster implements AsyncDisposable {
  readonly url: string;
  readonly org: string;
  readonly otherOrg: string;
  /** @internal */
  readonly cookies: Session['cookies'];
  readonly #at: Attachment;
  readonly #created: Created;
  readonly #changedAt = new Map<string, number>();

  constructor(at: Attachment) {
    this.#at = at;
    this.#created = new Created(at.tempRoot, at.kube);
    [this.url, this.org, this.otherOrg] = [at.api.url, at.kube.org, at.settings.otherOrg ?? at.session.org];
    this.cookies = at.session.cookies;
  }

  #route(kind: string, name: string, org = this.org): string {
    return `/api/orgs/${org}/resources/${kind}/${encodeURIComponent(name)}`;
  }

  async #status(kind: string, name: string): Promise<{ phase: string; failureReason?: string }> {
    const { status } = bodyOf(await send(this.#at.api, this.#route(kind, name)), storedSchema).resource;
    return { ...status, phase: status?.phase ?? 'Pending' };
  }

  /** Seeds a stack, and dispatches it. A gated run waits for an approval, and so starts no agent. */
  async dispatch({ gated = false } = {}): Promise<ClusterRun> {
    const { api, kube, tempRoot, settings } = this.#at;
    const { tracer } = api;
    const seeding = {
      api,
      kubectl: kubectlFor(kube, tempRoot, tracer),
      created: this.#created,
      org: this.org,
      settings,
    };
    const agentStack = await check(
      tracer,
      'create.seed',
      () => seed(seeding, gated),
      (name) => ({ note: `seeded ${name} in the org ${this.org}` }),
    );
    const storing = gated && settings.storeApproval;
    return check(
      tracer,
      'create.run',
      () => this.#dispatch(agentStack, gated),
      ({ id }) => ({
        note: `dispatched ${id}${gated ? ', gated' : ''}`,
        warnings: storing
          ? ["The test stored the run's approval on the platform's behalf (cluster.storeApproval)."]
          : [],
        facts: storing ? { doneForThePlatform: ['storeApproval'] } : {},
      }),
    );
  }

  async #dispatch(agentStack: string, gated: boolean): Promise<ClusterRun> {
    const { api, settings } = this.#at;
    const answer = await send(api, `/api/orgs/${this.org}/agents/dispatch`, {
      agentStack,
      task: settings.task,
    });
    const { run, approval, runApplyError, runStatusApplyError } = bodyOf(answer, dispatchSchema);
    const { name: id, namespace } = run.metadata;
    await this.#created.note('AgentDispatchRun', id, namespace);
    const unstored = runApplyError ?? runStatusApplyError;
    if (unstored)
      throw new CheckFailure(
        `The dispatch of ${id} reports success, but also an error: ${excerpt(JSON.stringify(unstored))}.`,
      );
    if (gated !== Boolean(approval))
      throw new CheckFailure(
        `The dispatch of ${id} ${gated ? 'should need an approval, but names none' : 'needs an approval, though nothing gates it'}.`,
      );
    await this.#status('AgentDispatchRun', id);
    if (approval) await this.#keepApproval(approval);
    return this.#runOf(id, approval?.metadata.name);
  }

  async #keepApproval(approval: z.infer<typeof manifestSchema>): Promise<void> {
    const { api, settings } = this.#at;
    const { name, namespace } = approval.metadata;
    await this.#created.note('AgentApproval', name, namespace);
    if (settings.storeApproval)
      bodyOf(await send(api, `/api/orgs/${this.org}/resources`, approval), z.looseObject({}));
    if ((await send(api, this.#route('AgentApproval', name))).status !== 404) return;
    throw new CheckFailure(
      `The dispatch returned the approval ${name}, but did not store it, so nobody can give it.`,
      {
        fix: 'To test what comes after this defect, set cluster.storeApproval.',
      },
    );
  }

  #runOf(id: string, approval?: string): ClusterRun {
    const { api } = this.#at;
    const truth = async (): Promise<Truth> => {
      const { phase } = await this.#status('AgentDispatchRun', id);
      const status = statusOfPhase(phase);
      if (!status) throw new CheckFailure(`The run ${id} has the unknown phase ${excerpt(phase)}.`);
      const decision = approval && (await this.#status('AgentApproval', approval)).phase;
      if (decision && !['Pending', 'Approved'].includes(decision))
        throw new FinalFailure(`The run's approval is ${decision}, which the test never asked for.`);
      return {
        source: 'the resource',
        status,
        phase,
        approvalPending: decision ? decision === 'Pending' : undefined,
        changedAt: this.#changedAt.get(id),
      };
    };
    const isServedTo: ClusterRun['isServedTo'] = async ({ org, signedOut }) => {
      const answer = await send(
        signedOut ? { ...api, cookie: undefined } : api,
        this.#route('AgentDispatchRun', id, org),
      );
      // A server error is no refusal.
      return answer.status >= 300 && answer.status < 500 ? false : Boolean(bodyOf(answer, storedSchema));
    };
    return { id, approval, truth, isServedTo };
  }

  /** Ends the run as the config says: through the callback, or by waiting for the cluster's own agent. */
  async complete({ id }: ClusterRun): Promise<void> {
    const { api, settings, timeouts } = this.#at;
    const { endedBy } = settings;
    const complete = async (): Promise<void> => {
      if (endedBy === 'callback') {
        this.#changedAt.set(id, Date.now());
        bodyOf(
          await send(api, `/api/orgs/${this.org}/agents/runs/${id}/callback`, { status: 'completed' }),
          z.looseObject({}),
        );
      }
      const timeoutMs = endedBy === 'agent' ? timeouts.agentTurnMs : timeouts.uiMs;
      await pollUntilItHolds({ reason: 'the run to complete', timeoutMs, intervalMs: 1000 }, async () => {
        const { phase, failureReason } = await this.#status('AgentDispatchRun', id);
        if (statusOfPhase(phase) === 'completed') return;
        if (statusOfPhase(phase) === 'failed')
          throw new FinalFailure(
            `The run ${id} ended as ${phase}${failureReason ? `: ${excerpt(failureReason)}` : ''}.`,
          );
        throw new CheckFailure(`The run ${id} is still ${phase}, and was not completed by the ${endedBy}.`);
      });
    };
    await check(api.tracer, 'dispatch.phase', complete, () => ({
      note: `the run was completed by the ${endedBy}`,
      facts: { endedBy },
    }));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return checkRemoved(this.#created.file, this.#at.tempRoot, this.#at.api.tracer);
  }
}
