import type { StepRequest } from '../../agents/harnesses/answer.ts';
import type { HarnessPlugin } from '../../platforms/driver.ts';
import type { RunState } from '../../platforms/record.ts';

export interface HookEvidence {
  state: RunState;
  stops: ReturnType<HarnessPlugin['listStops']>;
  /** The hook has written to a run that the harness did not drive. */
  watchesAnother?: boolean;
  /** What the model was asked for after it had first ended its turn. Only a scripted one tells. */
  laterRequests?: readonly StepRequest[];
}

/** The first way in which a stop hook did not keep its harness going until the run had completed. */
export function findHookFault({
  state,
  stops,
  watchesAnother,
  laterRequests,
}: HookEvidence): string | undefined {
  const block = stops.find(({ blocked, completed }) => blocked && !completed);
  if (stops.length === 0 && watchesAnother)
    return `The stop hook watches another run than the one that the harness created, which is left ${state}.`;
  if (stops.length === 0) return `The journal has no word of the stop hook, and the run is left ${state}.`;
  if (!block)
    return state === 'completed'
      ? 'The harness completed the run without ending its turn, so the stop hook was not put to the test.'
      : `The stop hook let the harness stop while the run was still ${state}.`;
  if (laterRequests && !laterRequests.some(({ at }) => at >= block.at))
    return 'The journal says that the stop hook blocked, but the harness did not ask its model again.';
  if (state !== 'completed') return `The stop hook blocked, but the harness left the run ${state}.`;
  const last = stops.at(-1);
  if (!last?.completed) return 'The stop hook was not asked again once the run had completed.';
  return last.blocked ? 'The stop hook still blocked once the run had completed.' : undefined;
}
