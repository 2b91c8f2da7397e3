import type { Moment } from '../../core/tracer.ts';
import { excerpt } from '../../core/text.ts';
import type { Frame, Side } from './frame.ts';

/** Every frame that a process follows is published on this diagnostics channel, as a `Followed`. */
export const FRAME_CHANNEL = 'platform-e2e.acp.frame';

export interface Followed {
  frame: Frame;
  from: Side;
  /** The method that it calls or answers. */
  method?: string;
}

export function frameMoment({ frame, from, method = 'unknown' }: Followed): Moment {
  const update = (frame.params as { update?: { sessionUpdate?: unknown } } | null | undefined)?.update;
  const what = frame.error ? 'error' : frame.method ? update?.sessionUpdate : 'result';
  return {
    kind: 'frame',
    at: Date.now(),
    label: `${from} → ${method}${typeof what === 'string' ? ` (${what})` : ''}`,
    detail: excerpt(JSON.stringify(frame), 1000, false),
  };
}
