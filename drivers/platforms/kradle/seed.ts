import { randomBytes } from 'node:crypto';
import { CheckFailure } from '../../core/errors.ts';
import type { CreatedResources } from './created.ts';
import { API_VERSION, orgNamespace, type Kubectl } from './kubectl.ts';
import type { ClusterSettings } from './schema.ts';
import { readBody, send, type Api } from './session.ts';

export interface Seeding {
  api: Api;
  kubectl: Kubectl;
  created: CreatedResources;
  org: string;
  settings: ClusterSettings;
}

/** The org stays for later runs: one that ran at the same time would lose it, and each org slows every page. */
async function ensureOrg({ api, kubectl, org }: Seeding): Promise<void> {
  if (
    (await kubectl(['get', `namespaces/${orgNamespace(org)}`, '--ignore-not-found', '--output=name'])).trim()
  )
    return;
  readBody(await send(api, '/api/orgs', { slug: org }));
}

/** Makes a stack that can be dispatched, under a name that no other run has. With `gated`, a dispatch needs an approval. */
export async function seed(seeding: Seeding, gated: boolean): Promise<string> {
  const { api, kubectl, created, org, settings } = seeding;
  const [name, namespace] = [`platform-e2e-${randomBytes(6).toString('hex')}`, orgNamespace(org)];
  const resources = `/api/orgs/${org}/resources`;
  const make = async (
    kind: string,
    spec: object,
    store: (manifest: object) => Promise<unknown>,
  ): Promise<void> => {
    await created.note(kind, name);
    await store({ apiVersion: API_VERSION, kind, metadata: { name, namespace }, spec });
    const stored = await send(api, `${resources}/${kind}/${name}`);
    if (stored.status === 404)
      throw new CheckFailure(`kradle-web does not have the ${kind} ${name} that was just made.`, {
        fix: 'Check that the kubeconfig and the URL are of the same cluster.',
      });
    readBody(stored);
  };
  const post = async (manifest: object): Promise<unknown> => readBody(await send(api, resources, manifest));

  await ensureOrg(seeding);
  // The API cannot make a grant. It comes first, so that nothing is made where this kubeconfig could not remove it.
  const grant = {
    organizationRef: org,
    subject: { name },
    purpose: 'model-provider',
    secretRef: { name: settings.modelSecret },
  };
  await make('AgentSecretGrant', { ...grant, ...(gated && { requiredApproval: 'always' }) }, (manifest) =>
    kubectl(['create', '--filename=-'], manifest),
  );
  await make('AgentServiceAccount', { namespace, serviceAccountName: name }, post);
  await make(
    'AgentStack',
    {
      baseAgent: 'claude-code',
      adapter: 'claude-code',
      runtimeIdentity: { serviceAccountRef: name },
      ...settings.stack,
    },
    post,
  );
  return name;
}
