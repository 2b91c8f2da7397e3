// A deployed kradle stack. The driver writes only to the lane's own org, and removes what it made.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { noteSecret } from '../../core/secret.ts';
import { excerpt } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { Created, Platform, PlatformDriver, RunLocation, Scenario } from '../driver.ts';
import type { RunRecord } from '../record.ts';
import { requireAccess, resolveKubeconfig } from './access.ts';
import { checkRemoved, CreatedResources } from './created.ts';
import { API_VERSION, kubectlFor, type Kube, type Kubectl } from './kubectl.ts';
import { hasRun, isServed, manifestSchema, readAgent, readApproval, readRun } from './resources.ts';
import type { ClusterSettings } from './schema.ts';
import { seed } from './seed.ts';
import { readBody, send, signIn, type Api, type Session } from './session.ts';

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
  readonly approvals: Platform['approvals'];
  readonly guards: Platform['guards'];
  readonly #at: Attachment;
  readonly #org: string;
  readonly #kubectl: Kubectl;
  readonly #created: CreatedResources;
  /** The test's own, by whether they are gated. */
  readonly #stacks = new Map<boolean, Promise<string>>();
  /** The names of each run's approvals. */
  readonly #runs = new Map<string, string[]>();
  readonly #changedAt = new Map<string, number>();

  constructor(at: Attachment) {
    const { api, kube, cluster, session, timeouts, sandbox } = at;
    [this.#at, this.#org] = [at, kube.org];
    this.#kubectl = kubectlFor(kube, sandbox.tempRoot, api.tracer);
    this.#created = new CreatedResources(sandbox.tempRoot, kube);
    const visitor = { ...api, cookie: undefined };
    const report = ({ id }: RunLocation, body: object): Promise<unknown> => {
      this.#changedAt.set(id, Date.now());
      return this.#post(`agents/runs/${id}/callback`, body);
    };
    const cancel = ({ id }: RunLocation, as = api): Promise<unknown> =>
      this.#post(`agents/runs/${id}/cancel`, {}, as);
    const decide = (name: string, body: object, as = api): Promise<unknown> =>
      this.#post(`agents/approvals/${name}/decide`, body, as);

    this.tenants = {
      url: api.url,
      org: kube.org,
      otherOrg: cluster.otherOrg ?? session.org,
      cookies: session.cookies,
      isServedTo: ({ id }, { org = kube.org, signedOut }) => isServed(api, org, id, signedOut),
    };
    this.completion = {
      by: cluster.endedBy,
      timeoutMs: cluster.endedBy === 'agent' ? timeouts.agentTurnMs : timeouts.uiMs,
      request: (run) => cluster.endedBy === 'callback' && report(run, { status: 'completed' }),
      fail: (run, error) => report(run, { status: 'failed', error }),
      cancel: (run) => cancel(run),
      exists: ({ id }) => hasRun(api, kube.org, id),
      agent: ({ id }) => readAgent(this.#kubectl, id),
      requestApproval: ({ id }) => this.#requestApproval(id),
    };
    this.approvals = {
      approve: (_run, name) => decide(name, { decision: 'approve' }),
      reject: (_run, name) => decide(name, { decision: 'deny' }),
    };
    this.guards = {
      'a cancel by a signed-out visitor': (run) => cancel(run, visitor),
      'an approval by a signed-out visitor': (_run, name) => decide(name, { decision: 'approve' }, visitor),
      'a decision that is neither yes nor no': (_run, name) => decide(name, { decision: 'maybe' }),
      'a result for a run that has not been approved': (run) => report(run, { status: 'completed' }),
    };
  }

  async #post(route: string, body: object, api = this.#at.api): Promise<unknown> {
    return readBody(await send(api, `/api/orgs/${this.#org}/${route}`, body));
  }

  /** Seeds a stack of the test's own, whose name becomes the scenario's input. */
  async prepare(scenario: Scenario): Promise<Scenario> {
    const gated = isGated(scenario);
    const stack = this.#stacks.get(gated) ?? this.#seed(gated);
    this.#stacks.set(gated, stack);
    return { ...scenario, inputs: await stack };
  }

  #seed(gated: boolean): Promise<string> {
    const { api, cluster: settings } = this.#at;
    return check(
      api.tracer,
      'create.seed',
      () => seed({ api, kubectl: this.#kubectl, created: this.#created, org: this.#org, settings }, gated),
      (name) => ({ note: `seeded ${name} in the org ${this.#org}` }),
    );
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
    if (this.#runs.has(id)) throw new CheckFailure(`Two dispatches got the same name, ${id}.`);
    this.#runs.set(id, approval ? [approval.metadata.name] : []);
    if (approval)
      await this.#created.note('AgentApproval', approval.metadata.name, approval.metadata.namespace);
    await readRun(api, this.#org, id);
    if (approval && cluster.storeApproval) await this.#storeApproval(approval);
    return { id, approval: approval?.metadata.name };
  }

  /** Steps around a defect, so the run says when there was one. */
  async #storeApproval(approval: z.output<typeof manifestSchema>): Promise<void> {
    const { api } = this.#at;
    if (await readApproval(api, this.#org, approval.metadata.name)) return;
    await check(
      api.tracer,
      'create.seed',
      () => this.#post('resources', approval),
      () => ({
        warnings: [
          "cluster.storeApproval hid a defect: a gated dispatch stores no approval, so the test stored it on the platform's behalf.",
        ],
        facts: { doneForThePlatform: ['storeApproval'] },
      }),
    );
  }

  async #requestApproval(run: string): Promise<string> {
    const { api } = this.#at;
    const name = `platform-e2e-${randomBytes(6).toString('hex')}`;
    const spec = { dispatchRun: run, action: 'release', requestedBy: 'an integration' };
    await this.#created.note('AgentApproval', name);
    await this.#post('resources', {
      apiVersion: API_VERSION,
      kind: 'AgentApproval',
      metadata: { name },
      spec,
    });
    if (!(await readApproval(api, this.#org, name)))
      throw new CheckFailure('kradle-web does not have the AgentApproval that was just made.');
    this.#runs.get(run)?.push(name);
    return name;
  }

  async record({ id }: RunLocation): Promise<RunRecord> {
    const { api } = this.#at;
    const record = { ...(await readRun(api, this.#org, id)), changedAt: this.#changedAt.get(id) };
    const names = this.#runs.get(id) ?? [];
    if (names.length === 0) return record;
    const approvals = await Promise.all(names.map((name) => readApproval(api, this.#org, name)));
    return { ...record, tasks: approvals.filter((task) => task !== undefined) };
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
    capabilities: ['completion', 'tenants', 'approvals', 'rejections', 'guards'],
    processes: ['one-task', 'approval'],
    start: ({ sandbox }) => attach(settings, sandbox),
  };
}
