// Reads the resources of a run: its own, its approvals and its agent's Job.
import { z } from 'zod';
import { CheckFailure } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { excerpt } from '../../core/text.ts';
import type { AgentState } from '../driver.ts';
import type { RecordedTask, RunRecord } from '../record.ts';
import { resourceType, type Kubectl } from './kubectl.ts';
import { phaseToState } from './schema.ts';
import { readBody, send, type Api } from './session.ts';

const said = z.string().optional();
export const manifestSchema = z.looseObject({
  metadata: z.looseObject({ name: z.string(), namespace: said }),
  status: z.looseObject({ phase: said, failureReason: said, decidedBy: said }).optional(),
});
const storedSchema = z.object({ resource: manifestSchema });
const jobSchema = z.object({
  metadata: z.object({ deletionTimestamp: said }),
  spec: z.object({ suspend: z.boolean().optional() }),
  status: z.object({ conditions: z.array(z.object({ type: said, status: said })).optional() }).optional(),
});

function resourceRoute(org: string, kind: string, name: string): string {
  return `/api/orgs/${org}/resources/${kind}/${encodeURIComponent(name)}`;
}

export async function readRun(api: Api, org: string, id: string): Promise<RunRecord> {
  const answer = await send(api, resourceRoute(org, 'AgentDispatchRun', id));
  const { phase = 'Pending', failureReason: failure } = readBody(answer, storedSchema).resource.status ?? {};
  const state = phaseToState(phase);
  if (!state) throw new CheckFailure(`The run ${id} has the unknown phase ${excerpt(phase)}.`);
  return { source: 'the resource', state, phase, failure };
}

export async function hasRun(api: Api, org: string, id: string): Promise<boolean> {
  const answer = await send(api, resourceRoute(org, 'AgentDispatchRun', id));
  if (answer.status === 404) return false;
  readBody(answer, storedSchema);
  return true;
}

/** Undefined when it is not stored. */
export async function readApproval(api: Api, org: string, id: string): Promise<RecordedTask | undefined> {
  const answer = await send(api, resourceRoute(org, 'AgentApproval', id));
  if (answer.status === 404) return undefined;
  const { phase = 'Pending', decidedBy } = readBody(answer, storedSchema).resource.status ?? {};
  const task = { id, kind: 'approval' };
  if (phase !== 'Approved' && phase !== 'Denied')
    return { ...task, status: phase === 'Pending' ? 'requested' : 'cancelled' };
  const value = { approved: phase === 'Approved' };
  return { ...task, status: 'resolved', value, decidedBy };
}

/** Whether any route that a page reads has the run. A signed-out asker tries with no cookie, and with an invalid one. */
export async function isServed(api: Api, org: string, id: string, signedOut = false): Promise<boolean> {
  const routes = [
    resourceRoute(org, 'AgentDispatchRun', id),
    `/api/orgs/${org}/resources?kind=AgentDispatchRun`,
    `/api/controller?org=${org}`,
  ];
  for (const cookie of signedOut ? [undefined, api.cookie?.replace(/=[^;]*/g, '=expired')] : [api.cookie])
    for (const route of routes) {
      const answer = await send({ ...api, cookie }, route);
      // A server error is no refusal.
      const refused = answer.status >= 300 && answer.status < 500;
      if (!refused && JSON.stringify(readBody(answer)).includes(`"${id}"`)) return true;
    }
  return false;
}

/** By kubectl, since kradle-web does not show Jobs. */
export async function readAgent(kubectl: Kubectl, run: string): Promise<AgentState> {
  const name = `${resourceType('Job')}/kradle-agent-${run}`;
  const text = await kubectl(['get', name, '--ignore-not-found', '--output=json']);
  if (!text.trim()) return 'none';
  const job = parseJson(text, jobSchema);
  if (!job.ok) throw new CheckFailure(`kubectl's Job of the run cannot be read: ${job.why}.`);
  const { metadata, spec, status: { conditions = [] } = {} } = job.value;
  const ended = conditions.some(
    ({ type, status }) => (type === 'Complete' || type === 'Failed') && status === 'True',
  );
  return ended || spec.suspend || metadata.deletionTimestamp ? 'stopped' : 'active';
}
