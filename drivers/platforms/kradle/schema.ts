import { z } from 'zod';
import { binName, httpUrl, serviceSchema, text } from '../../core/fields.ts';
import type { RunState } from '../record.ts';

const STATES = new Map<string, RunState>([
  ['Pending', 'created'],
  ['Queued', 'created'],
  ['Running', 'waiting'],
  ['AwaitingApproval', 'waiting'],
  ['Completed', 'completed'],
  ['Succeeded', 'completed'],
  ['Failed', 'failed'],
  ['Cancelled', 'failed'],
]);

export function phaseToState(phase: string): RunState | undefined {
  return STATES.get(phase);
}

export const orgName = z
  .string()
  .regex(/^[a-z0-9]([a-z0-9-]{0,50}[a-z0-9])?$/, 'must have only lower-case letters, digits and "-"');

export const clusterSchema = z.strictObject({
  /** The default is the variable KRADLE_E2E_URL. */
  url: httpUrl.optional(),
  secretEnv: text.default('KRADLE_TEST_AUTH_SECRET'),
  username: text.default('platform-e2e'),
  /** The one org that the lane may write to and clean. The default is the variable KRADLE_E2E_ORG. */
  org: orgName.optional(),
  /** Only looked at. The default is the org of the test session. */
  otherOrg: orgName.optional(),
  /** The default is the variable KUBECONFIG, or the base64 in KUBE_CONFIG. Never the user's current context. */
  kubeconfig: text.optional(),
  kubectl: text.default('kubectl'),
  endedBy: z.enum(['callback', 'agent']).default('callback'),
  /** Hides that a gated dispatch stores no approval, with a warning. Put that defect on record instead. */
  storeApproval: z.boolean().default(false),
  task: text.default('Reply with one word. Use no tools.'),
  /** More fields for the spec of the seeded AgentStack. */
  stack: z.record(z.string(), z.json()).default({}),
  /** The Secret that holds the model's key, where the cluster's own agent runs. */
  modelSecret: text.default('platform-e2e'),
  observerUrl: httpUrl.optional(),
  consoleUrl: httpUrl.optional(),
  /** Where the cluster serves the UIs under `surfaces`, by name. */
  urls: z.record(text, httpUrl).default({}),
  /** An installed package that plays the cluster on loopback, for --rehearse and prove. */
  standIn: serviceSchema.extend({ kubectl: binName }).optional(),
});

export type ClusterSettings = z.output<typeof clusterSchema>;
