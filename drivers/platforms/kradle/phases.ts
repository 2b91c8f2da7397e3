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
