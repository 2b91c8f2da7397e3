import { channel } from 'node:diagnostics_channel';
import { z } from 'zod';
import { FRAME_CHANNEL, type Followed } from './moments.ts';
import { payloadFault } from './schema.ts';

export const frameSchema = z
  .looseObject({
    jsonrpc: z.literal('2.0'),
    id: z.union([z.string(), z.number(), z.null()]).optional(),
    method: z.string().optional(),
    params: z.unknown().optional(),
    result: z.unknown().optional(),
    error: z
      .looseObject({ code: z.number().int(), message: z.string(), data: z.unknown().optional() })
      .optional(),
  })
  .refine(
    (frame) =>
      frame.method !== undefined || (frame.id !== undefined && 'result' in frame !== 'error' in frame),
    'neither a request, a notification nor a response',
  );
export type Frame = z.infer<typeof frameSchema>;
export type Side = 'agent' | 'client';

const frames = channel(FRAME_CHANNEL);

/** Follows a conversation, since only its request says which method a response belongs to. */
export class Conversation {
  readonly #open: Record<Side, Map<Frame['id'], string>> = { agent: new Map(), client: new Map() };

  /** How many requests from this side have no answer yet. */
  unanswered(from: Side): number {
    return this.#open[from].size;
  }

  /** Returns the method that the frame calls or answers. */
  follow(frame: Frame, from: Side): string | undefined {
    const method = this.#methodOf(frame, from);
    frames.publish({ frame, from, method } satisfies Followed);
    return method;
  }

  #methodOf(frame: Frame, from: Side): string | undefined {
    if (frame.method !== undefined) {
      if (frame.id !== undefined) this.#open[from].set(frame.id, frame.method);
      return frame.method;
    }
    const asked = this.#open[from === 'agent' ? 'client' : 'agent'];
    const method = asked.get(frame.id);
    asked.delete(frame.id);
    return method;
  }
}

export function frameFault(frame: Frame, method?: string): string | undefined {
  if (frame.error) return undefined;
  if (method === undefined)
    return `an answer to the request ${JSON.stringify(frame.id)}, which was never made`;
  const fault = frame.method
    ? payloadFault(method, 'params', frame.params)
    : payloadFault(method, 'result', frame.result);
  return fault && `an invalid ${method}${frame.method ? '' : ' result'}: ${fault}`;
}
