// What a test has made in the cluster, on disk, so that whoever outlives the test can remove it.
import { randomBytes } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import type { Tracer } from '../../core/tracer.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { CheckFailure } from '../../core/errors.ts';
import { namesIn } from '../../core/files.ts';
import { parseJson, readJsonInput, writeJson } from '../../core/json.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { count, list } from '../../core/text.ts';
import { kubectlFor, kubeSchema, namespaceOf, typeOf, type Kube, type Kubectl } from './kubectl.ts';

const FILE = /^cluster-\w+\.json$/;
/** Time for finalizers. */
const GONE_MS = 5000;

const resourceSchema = z.object({
  kind: z.string(),
  name: z.string().regex(/^[a-z0-9][a-z0-9.-]*$/),
  namespace: z.string(),
});
export type Resource = z.infer<typeof resourceSchema>;

const recordSchema = z.object({
  schemaVersion: z.literal(1),
  kube: kubeSchema,
  resources: z.array(resourceSchema),
});
const listSchema = z.object({
  items: z.array(z.object({ metadata: z.object({ name: z.string() }), spec: z.looseObject({}).default({}) })),
});

export class Created {
  readonly file: string;
  readonly #record: z.infer<typeof recordSchema>;

  constructor(tempRoot: TempRoot, kube: Kube) {
    this.file = path.join(tempRoot.root, `cluster-${randomBytes(6).toString('hex')}.json`);
    this.#record = { schemaVersion: 1, kube, resources: [] };
  }

  /** Before the resource is made, wherever its name is known by then. */
  async note(kind: string, name: string, namespace = namespaceOf(this.#record.kube.org)): Promise<void> {
    this.#record.resources.push(resourceSchema.parse({ kind, name, namespace }));
    await writeJson(this.file, this.#record);
  }
}

export async function createdFiles(tempRoot: TempRoot): Promise<string[]> {
  return (await namesIn(tempRoot.root))
    .filter((name) => FILE.test(name))
    .map((name) => path.join(tempRoot.root, name));
}

async function referringTo(
  kubectl: Kubectl,
  kind: string,
  field: string,
  names: readonly string[],
): Promise<string[]> {
  if (names.length === 0) return [];
  const listed = parseJson(await kubectl(['get', typeOf(kind), '--output=json']), listSchema);
  if (!listed.ok) throw new CheckFailure(`kubectl's list of ${kind} cannot be read: ${listed.why}.`);
  return listed.value.items
    .filter(({ spec }) => names.some((name) => spec[field] === name))
    .map(({ metadata }) => metadata.name);
}

/** The cluster names a run, and its answer may never have arrived. But the run names our stack, which no one else has. */
async function withOffspring(kubectl: Kubectl, resources: readonly Resource[]): Promise<string[]> {
  const named = (wanted: string): string[] =>
    resources.filter(({ kind }) => kind === wanted).map(({ name }) => name);
  const runs = [
    ...new Set([
      ...named('AgentDispatchRun'),
      ...(await referringTo(kubectl, 'AgentDispatchRun', 'agentStack', named('AgentStack'))),
    ]),
  ];
  const approvals = await referringTo(kubectl, 'AgentApproval', 'dispatchRun', runs);
  const all = [
    ...runs.flatMap((run) => [
      `${typeOf('Job')}/kradle-agent-${run}`,
      `${typeOf('AgentSessionTranscript')}/transcript-${run}`,
      `${typeOf('AgentDispatchRun')}/${run}`,
    ]),
    ...approvals.map((name) => `${typeOf('AgentApproval')}/${name}`),
    ...resources.map(({ kind, name }) => `${typeOf(kind)}/${name}`),
  ];
  return [...new Set(all)];
}

/** Removes what one record names, by kubectl since the API cannot, and looks again. Returns what was removed. */
export async function removeCreated(file: string, tempRoot: TempRoot, tracer: Tracer): Promise<string[]> {
  const { kube, resources } = await readJsonInput(file, recordSchema);
  const kubectl = kubectlFor(kube, tempRoot, tracer);
  const foreign = resources.filter(({ namespace }) => namespace !== namespaceOf(kube.org));
  const wanted = await withOffspring(
    kubectl,
    resources.filter((resource) => !foreign.includes(resource)),
  );
  const existing = async (): Promise<string[]> =>
    wanted.length
      ? (await kubectl(['get', ...wanted, '--ignore-not-found', '--output=name']))
          .split(/\s+/)
          .filter(Boolean)
      : [];
  const found = await existing();
  if (found.length > 0) await kubectl(['delete', ...wanted, '--ignore-not-found', '--wait=false']);
  await pollUntilItHolds(
    { reason: 'the resources to go', timeoutMs: Math.min(GONE_MS, kube.timeoutMs) },
    async () => {
      const left = await existing();
      if (left.length > 0)
        throw new CheckFailure(
          `${count(left.length, 'resource is', 'resources are')} still in the org ${kube.org}: ${list(left, ', ', 2)}.`,
          { seen: list(left, '\n') },
        );
    },
  );
  await rm(file);
  if (foreign.length === 0) return found;
  const told = list(foreign.map(({ kind, name, namespace }) => `${kind} ${name} in ${namespace}`));
  throw new CheckFailure(
    `The cluster put ${told}. That is not the lane's own org, ${kube.org}, so it is left there.`,
  );
}
