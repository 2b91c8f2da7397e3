/** "created" also stands between a posted result and the next iteration. */
export const RUN_STATES = ['created', 'waiting', 'completed', 'failed', 'halted'] as const;
export type RunState = (typeof RUN_STATES)[number];

export function hasEnded(state: RunState): boolean {
  return state !== 'created' && state !== 'waiting';
}

/** Why a run in this state is not as expected. */
export function stateFault(state: RunState, expected: RunState): string | undefined {
  if (state === expected) return undefined;
  return !hasEnded(state) && hasEnded(expected)
    ? `The run should have ended as ${expected}, but its journal has no terminal event.`
    : `The journal leaves the run ${state}, not ${expected}.`;
}
