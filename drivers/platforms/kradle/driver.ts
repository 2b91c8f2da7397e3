// A deployed kradle stack. The driver writes only to the lane's own org, and removes what it made.
import { z } from 'zod';
import { CheckFailure, FinalFailure, UsageError } from '../../core/errors.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { noteSecret } from '../../core/secret.ts';
import { excerpt } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { Created, Platform, PlatformDriver, RunLocation, Scenario } from '../driver.ts';
import type { RunRecord } from '../record.ts';
import { requireAccess, resolveKubeconfig } from './access.ts';
import { checkRemoved, CreatedResources } from './created.ts';
import { kubectlFor, type Kube } from './kubectl.ts';
import { phaseToState, type ClusterSettings } from './schema.ts';
import { seed } from './seed.ts';
import { readBody, send, signIn, type Api, type Session } from './session.ts';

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

interface KradleSettings {
  cluster: ClusterSettings;
  timeouts: { commandMs: number; agentTurnMs: number; uiMs: number };
}

interface Attachment extends KradleSettings {
  sandbox: Sandbox;
  session: Session;
  api: Api;
  kube: Kube;
}

const isGated = ({ process }: Scenario): boolean => process === 'approval';

class Kradle implements Platform {
  readonly tenants: Platform['tenants'];
  readonly completion: Platform['completion'];
  readonly #at: Attachment;
  readonly #org: string;
  readonly #created: CreatedResources;
  /** By run. */
  readonly #approvals = new Map<string, string>();
  readonly #changedAt = new Map<string, number>();

  constructor(at: Attachment) {
    const { api, kube, cluster, session, timeouts, sandbox } = at;
    [this.#at, this.#org] = [at, kube.org];
    this.#created = new CreatedResources(sandbox.tempRoot, kube);
    this.tenants = {
      url: api.url,
      org: kube.org,
      otherOrg: cluster.otherOrg ?? session.org,
      cookies: session.cookies,
      isServedTo: async ({ id }, { org, signedOut }) => {
        const answer = await send(
          signedOut ? { ...api, cookie: undefined } : api,
          this.#route('AgentDispatchRun', id, org),
        );
        // A server error is no refusal.
        return answer.status >= 300 && answer.status < 500 ? false : Boolean(readBody(answer, storedSchema));
      },
    };
    this.completion = {
      by: cluster.endedBy,
      timeoutMs: cluster.endedBy === 'agent' ? timeouts.agentTurnMs : timeouts.uiMs,
      request: async ({ id }) => {
        if (cluster.endedBy !== 'callback') return;
        this.#changedAt.set(id, Date.now());
        readBody(
          await send(api, `/api/orgs/${kube.org}/agents/runs/${id}/callback`, { status: 'completed' }),
        );
      },
    };
  }

  #route(kind: string, name: string, org = this.#org): string {
    return `/api/orgs/${org}/resources/${kind}/${encodeURIComponent(name)}`;
  }

  async #status(kind: string, name: string): Promise<{ phase: string; failureReason?: string }> {
    const { status } = readBody(await send(this.#at.api, this.#route(kind, name)), storedSchema).resource;
    return { ...status, phase: status?.phase ?? 'Pending' };
  }

  /** Seeds a stack of the run's own, whose name becomes the scenario's input. */
  async prepare(scenario: Scenario): Promise<Scenario> {
    const { api, kube, sandbox, cluster: settings } = this.#at;
    const kubectl = kubectlFor(kube, sandbox.tempRoot, api.tracer);
    const storing = isGated(scenario) && settings.storeApproval;
    const stack = await check(
      api.tracer,
      'create.seed',
      () => seed({ api, kubectl, created: this.#created, org: this.#org, settings }, isGated(scenario)),
      (name) => ({
        note: `seeded ${name} in the org ${this.#org}`,
        warnings: storing
          ? ["The test stored the run's approval on the platform's behalf (cluster.storeApproval)."]
          : [],
        facts: storing ? { doneForThePlatform: ['storeApproval'] } : {},
      }),
    );
    return { ...scenario, inputs: stack };
  }

  async create(scenario: Scenario): Promise<Created> {
    const { api, cluster } = this.#at;
    const request = { agentStack: scenario.inputs, task: cluster.task };
    const answer = await send(api, `/api/orgs/${this.#org}/agents/dispatch`, request);
    const { run, approval, runApplyError, runStatusApplyError } = readBody(answer, dispatchSchema);
    const { name: id, namespace } = run.metadata;
    await this.#created.note('AgentDispatchRun', id, namespace);
    const unstored = runApplyError ?? runStatusApplyError;
    if (unstored)
      throw new CheckFailure(
        `The dispatch of ${id} reports success, but also an error: ${excerpt(JSON.stringify(unstored))}.`,
      );
    if (isGated(scenario) !== Boolean(approval))
      throw new CheckFailure(
        `The dispatch of ${id} ${approval ? 'needs an approval, though nothing gates it' : 'should need an approval, but names none'}.`,
      );
    await this.#status('AgentDispatchRun', id);
    if (approval) this.#approvals.set(id, await this.#keepApproval(approval));
    return { id, approval: approval?.metadata.name };
  }

  async #keepApproval(approval: z.infer<typeof manifestSchema>): Promise<string> {
    const { api, cluster } = this.#at;
    const { name, namespace } = approval.metadata;
    await this.#created.note('AgentApproval', name, namespace);
    if (cluster.storeApproval) readBody(await send(api, `/api/orgs/${this.#org}/resources`, approval));
    if ((await send(api, this.#route('AgentApproval', name))).status !== 404) return name;
    throw new CheckFailure(
      `The dispatch returned the approval ${name}, but did not store it, so nobody can give it.`,
      {
        fix: 'To test what comes after this defect, set cluster.storeApproval.',
      },
    );
  }

  async record({ id }: RunLocation): Promise<RunRecord> {
    const { phase, failureReason: failure } = await this.#status('AgentDispatchRun', id);
    const state = phaseToState(phase);
    if (!state) throw new CheckFailure(`The run ${id} has the unknown phase ${excerpt(phase)}.`);
    const record = { source: 'the resource', state, phase, failure, changedAt: this.#changedAt.get(id) };
    const approval = this.#approvals.get(id);
    if (!approval) return record;
    const { phase: decision } = await this.#status('AgentApproval', approval);
    if (!['Pending', 'Approved'].includes(decision))
      throw new FinalFailure(`The run's approval is ${decision}, which the test never asked for.`);
    const status = decision === 'Pending' ? 'requested' : 'resolved';
    return { ...record, tasks: [{ id: approval, kind: 'approval', status }] };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return checkRemoved(this.#created.file, this.#at.sandbox.tempRoot, this.#at.api.tracer);
  }
}

/** Signs in. Nothing is made in the org yet. */
async function attach({ cluster, timeouts }: KradleSettings, sandbox: Sandbox): Promise<Platform> {
  const { tempRoot, tracer } = sandbox;
  const access = requireAccess(cluster);
  const { url, org, kubectl } = access;
  const api = { url, tracer, timeoutMs: timeouts.commandMs };
  const startSession = async (): Promise<Session> => {
    const session = await signIn(api, access, cluster);
    for (const { value } of session.cookies) noteSecret(tempRoot, { variable: 'the session cookie', value });
    return session;
  };
  const session = await check(tracer, 'create.session', startSession, () => ({
    note: `signed in to ${url} as ${cluster.username}`,
    facts: { url, org },
  }));
  if (session.org === org)
    throw new UsageError(
      `The org ${org} is where this deployment keeps its users, so the lane will not write to it or clean it.`,
      'Give it an org of its own.',
    );
  const cookie = session.cookies.map(({ name, value }) => `${name}=${value}`).join('; ');
  const kube = {
    kubectl,
    org,
    kubeconfig: resolveKubeconfig(access, tempRoot),
    timeoutMs: timeouts.commandMs,
  };
  return new Kradle({ cluster, timeouts, sandbox, session, api: { ...api, cookie }, kube });
}

export function kradleDriver(settings: KradleSettings): PlatformDriver {
  return {
    capabilities: ['completion', 'tenants'],
    processes: ['one-task', 'approval'],
    start: ({ sandbox }) => attach(settings, sandbox),
  };
}
