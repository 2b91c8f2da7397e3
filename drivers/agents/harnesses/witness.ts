import type { PromptRequest, PromptResponse } from '@agentclientprotocol/sdk';
import { Conversation, frameSchema, type Side } from '../acp/frame.ts';
import { isWork, MID_TURN, notificationOf, textOf } from '../acp/updates.ts';
import type { Receipt } from '../mock/control.ts';
import { parseJson } from '../../core/json.ts';

/** Reads a real agent's conversation, and gives the receipts that the mock agent would give of its own. */
export class Witness {
  readonly conversation = new Conversation();
  readonly #failureSign?: string;
  #turn?: { sessionId: string; text: string; gated: boolean; failed: boolean };

  constructor(failureSign?: string) {
    this.#failureSign = failureSign;
  }

  receiptsFor(line: string, from: Side): Receipt[] {
    const parsed = parseJson(line, frameSchema);
    if (!parsed.ok) return [];
    const frame = parsed.value;
    const method = this.conversation.follow(frame, from);
    if (from === 'client') {
      if (frame.method !== 'session/prompt') return [];
      const { sessionId, prompt } = frame.params as PromptRequest;
      this.#turn = { sessionId, text: '', gated: false, failed: false };
      return [
        { type: 'prompt', text: prompt.map((block) => (block.type === 'text' ? block.text : '')).join('') },
      ];
    }
    if (frame.error) return [{ type: 'error', ...frame.error }];
    const [turn, notification] = [this.#turn, notificationOf(frame)];
    if (!turn) return [];
    if (method === 'session/prompt') {
      this.#turn = undefined;
      const end: Receipt = {
        type: 'end',
        stopReason: (frame.result as PromptResponse).stopReason,
        text: turn.text,
      };
      return turn.failed ? [{ type: 'error', message: turn.text }, end] : [end];
    }
    if (notification?.sessionId !== turn.sessionId) return [];
    turn.text += textOf(notification.update);
    if (this.#failureSign && line.includes(this.#failureSign)) turn.failed = true;
    if (turn.gated || !isWork(notification.update)) return [];
    turn.gated = true;
    return [{ type: 'gate', name: MID_TURN }];
  }
}
