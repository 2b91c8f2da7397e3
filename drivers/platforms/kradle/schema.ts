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
  /** The address of kradle-web. The default is the variable KRADLE_E2E_URL. */
  url: httpUrl.optional(),
  /** The variable that holds the secret for a test session. */
  secretEnv: text.default('KRADLE_TEST_AUTH_SECRET'),
  /** The user that the test session signs in as. */
  username: text.default('platform-e2e'),
  /**
   * The only org that the lane writes to and cleans. It is created if needed. The default is the variable
   * KRADLE_E2E_ORG.
   */
  org: orgName.optional(),
  /** An org that must not see the lane's runs. It is only read. The default is the org of the test session. */
  otherOrg: orgName.optional(),
  /**
   * The path of a kubeconfig. The default is the variable KUBECONFIG, or the base64 text in KUBE_CONFIG. Your current
   * context is never assumed.
   */
  kubeconfig: text.optional(),
  /** The kubectl program to use. */
  kubectl: text.default('kubectl'),
  /**
   * With `callback`, the test plays the agent and posts its result. With `agent`, it waits for the cluster's own
   * agent.
   */
  endedBy: z.enum(['callback', 'agent']).default('callback'),
  /**
   * Stores the approval of a gated dispatch if the platform fails to. That hides a defect, so the run warns. Prefer a
   * known defect.
   */
  storeApproval: z.boolean().default(false),
  /** The task that each dispatched agent is given. */
  task: text.default('Reply with one word. Use no tools.'),
  /** More fields for the spec of the AgentStack that each test creates. */
  stack: z.record(z.string(), z.json()).default({}),
  /** The Kubernetes Secret that holds the model's key, for the cluster's own agent. */
  modelSecret: text.default('platform-e2e'),
  /** Where the cluster serves the observer. If it is given, that UI is checked too. */
  observerUrl: httpUrl.optional(),
  /** Where the cluster serves console-web. If it is given, that UI is checked too. */
  consoleUrl: httpUrl.optional(),
  /** Where the cluster serves the UIs under `surfaces`, by name. */
  urls: z.record(text, httpUrl).default({}),
  /** An installed package that plays the cluster on loopback, for `--rehearse` and `prove`. */
  standIn: serviceSchema
    .extend({
      /** The bin that plays kubectl. */
      kubectl: binName,
    })
    .optional(),
});

export type ClusterSettings = z.output<typeof clusterSchema>;
