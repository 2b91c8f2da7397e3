// What a test has made in the cluster, on disk, so that whoever outlives the test can remove it.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { z } from 'zod';
import { check, type Tracer } from '../../core/tracer.ts';
import type { TempRoot } from '../../core/sandbox/temp-root.ts';
import { CheckFailure, runAll } from '../../core/errors.ts';
import { namesIn } from '../../core/files.ts';
import { parseJson, readJsonInput, writeJson } from '../../core/json.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { count, list } from '../../core/text.ts';
import { kubectlFor, kubeSchema, orgNamespace, resourceType, type Kube, type Kubectl } from './kubectl.ts';

const FILE = /^cluster-\w+\.json$/;
/** Time for finalizers. */
const GONE_MS = 5000;
/** So many names fit on a command line of cmd.exe. */
const NAMES_PER_CALL = 80;

const resourceSchema = z.object({
  kind: z.string(),
  name: z.string().regex(/^[a-z0-9][a-z0-9.-]*$/),
  namespace: z.string(),
});
type Resource = z.infer<typeof resourceSchema>;

const recordSchema = z.object({
  schemaVersion: z.literal(1),
  kube: kubeSchema,
  resources: z.array(resourceSchema),
});
const listSchema = z.object({
  items: z.array(z.object({ metadata: z.object({ name: z.string() }), spec: z.looseObject({}).default({}) })),
});

export class CreatedResources {
  readonly file: string;
  readonly #record: z.infer<typeof recordSchema>;

  constructor(tempRoot: TempRoot, kube: Kube) {
    this.file = path.join(tempRoot.root, `cluster-${randomBytes(6).toString('hex')}.json`);
    this.#record = { schemaVersion: 1, kube, resources: [] };
  }

  /** Before the resource is made, wherever its name is known by then. */
  async note(kind: string, name: string, namespace = orgNamespace(this.#record.kube.org)): Promise<void> {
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
  const listed = parseJson(await kubectl(['get', resourceType(kind), '--output=json']), listSchema);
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
      `${resourceType('Job')}/kradle-agent-${run}`,
      `${resourceType('AgentSessionTranscript')}/transcript-${run}`,
      `${resourceType('AgentDispatchRun')}/${run}`,
    ]),
    ...approvals.map((name) => `${resourceType('AgentApproval')}/${name}`),
    ...resources.map(({ kind, name }) => `${resourceType(kind)}/${name}`),
  ];
  return [...new Set(all)];
}

/** By one list of each type: kubectl would send a request for each name, at five a second. */
async function findExisting(kubectl: Kubectl, wanted: readonly string[]): Promise<string[]> {
  if (wanted.length === 0) return [];
  const types = new Set(wanted.map((name) => name.slice(0, name.indexOf('/'))));
  const printed = (await kubectl(['get', [...types].join(','), '--output=name'])).split(/\s+/);
  // It prints the types in the singular.
  return wanted.filter((name) => printed.includes(name.replace('s.', '.')));
}

/** Removes what one record names, by kubectl so that it needs no session, and looks again. Returns what was removed. */
export async function removeCreated(file: string, tempRoot: TempRoot, tracer: Tracer): Promise<string[]> {
  const { kube, resources } = await readJsonInput(file, recordSchema);
  const kubectl = kubectlFor(kube, tempRoot, tracer);
  const foreign = resources.filter(({ namespace }) => namespace !== orgNamespace(kube.org));
  const wanted = await withOffspring(
    kubectl,
    resources.filter((resource) => !foreign.includes(resource)),
  );
  const existing = (): Promise<string[]> => findExisting(kubectl, wanted);
  const found = await existing();
  for (let start = 0; start < found.length; start += NAMES_PER_CALL)
    await kubectl([
      'delete',
      ...found.slice(start, start + NAMES_PER_CALL),
      '--ignore-not-found',
      '--wait=false',
    ]);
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

/** Stage 6 for one test. When it fails its record stays: the test may be dying, and its kubectl with it. */
export async function checkRemoved(file: string, tempRoot: TempRoot, tracer: Tracer): Promise<void> {
  if (!existsSync(file)) return;
  await check(
    tracer,
    'teardown.cluster',
    () => removeCreated(file, tempRoot, tracer),
    (removed) => ({ note: `${count(removed.length, 'resource')} removed, and gone` }),
  );
}

/** The lane's last try, for whatever its tests left. What stays then has been reported. */
export async function tearDownCluster(tempRoot: TempRoot, tracer: Tracer): Promise<void> {
  const clear = (file: string) => () =>
    checkRemoved(file, tempRoot, tracer).finally(() => rm(file, { force: true }));
  await runAll(...(await createdFiles(tempRoot)).map(clear));
}
