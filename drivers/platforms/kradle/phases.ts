import type { RunStatus } from '../../lane/chain/truth.ts';

const STATUSES: Record<string, RunStatus> = {
  Pending: 'pending',
  Queued: 'pending',
  Running: 'waiting',
  AwaitingApproval: 'waiting',
  Completed: 'completed',
  Succeeded: 'completed',
  Failed: 'failed',
  Cancelled: 'failed',
};

export function statusOfPhase(phase: string): RunStatus | undefined {
  return Object.hasOwn(STATUSES, phase) ? STATUSES[phase] : undefined;
}
