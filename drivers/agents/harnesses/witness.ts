import type { PromptRequest, PromptResponse } from '@agentclientprotocol/sdk';
import {
  asNotification,
  Conversation,
  isWork,
  MID_TURN,
  parseFrame,
  promptText,
  spokenText,
  type Frame,
  type Side,
} from '../acp/frame.ts';
import { frameFault } from '../acp/schema.ts';
import { excerpt } from '../../core/text.ts';
import type { Receipt } from '../mock/control.ts';

/** Reads a real agent's conversation, and gives the receipts that the mock agent would give of its own. */
export class Witness {
  readonly conversation: Conversation;
  readonly #failureSign?: string;
  #turn?: { sessionId: string; text: string; gated: boolean; failed: boolean };

  constructor(failureSign?: string, logFile?: string) {
    this.conversation = new Conversation(logFile);
    this.#failureSign = failureSign;
  }

  receiptsFor(line: string, from: Side): Receipt[] {
    const frame = parseFrame(line);
    if (typeof frame === 'string')
      return from === 'agent'
        ? [{ type: 'warning', message: `a malformed frame: ${excerpt(line, 80)}` }]
        : [];
    const method = this.conversation.follow(frame, from);
    if (from === 'client') {
      if (frame.method !== 'session/prompt') return [];
      const request = frame.params as PromptRequest;
      this.#turn = { sessionId: request.sessionId, text: '', gated: false, failed: false };
      return [{ type: 'prompt', text: promptText(request) }];
    }
    // An error that answers no request fails no turn.
    const fault = frameFault(method ? frame : { ...frame, error: undefined }, method);
    if (!fault) return this.#follow(frame, line, method);
    const warning: Receipt = { type: 'warning', message: fault };
    return method === 'session/prompt' ? [warning, ...this.#follow(frame, line, method)] : [warning];
  }

  #follow(frame: Frame, line: string, method?: string): Receipt[] {
    if (frame.error) return [{ type: 'error', ...frame.error }];
    const [turn, notification] = [this.#turn, asNotification(frame)];
    if (!turn) return [];
    if (method === 'session/prompt') {
      this.#turn = undefined;
      const end: Receipt = {
        type: 'end',
        stopReason: (frame.result as Partial<PromptResponse> | null)?.stopReason ?? 'no reason',
        text: turn.text,
      };
      return turn.failed ? [{ type: 'error', message: turn.text }, end] : [end];
    }
    if (notification?.sessionId !== turn.sessionId) return [];
    turn.text += spokenText(notification.update);
    if (this.#failureSign && line.includes(this.#failureSign)) turn.failed = true;
    if (turn.gated || !isWork(notification.update)) return [];
    turn.gated = true;
    return [{ type: 'gate', name: MID_TURN }];
  }
}
