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
import type { Harness } from './harness-schema.ts';

export type FailureSigns = Pick<Harness, 'failureSign' | 'failedAnswer'>;

/** Reads a real agent's conversation, and gives the receipts that the mock agent would give of its own. */
export class Witness {
  readonly conversation: Conversation;
  readonly #signs: FailureSigns;
  #turn?: { sessionId: string; text: string; gated: boolean; failed: boolean };

  constructor(signs: FailureSigns = {}, logFile?: string) {
    this.conversation = new Conversation(logFile);
    this.#signs = signs;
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
    const { failureSign, failedAnswer } = this.#signs;
    if (method === 'session/prompt') {
      this.#turn = undefined;
      const end: Extract<Receipt, { type: 'end' }> = {
        type: 'end',
        stopReason: (frame.result as Partial<PromptResponse> | null)?.stopReason ?? 'no reason',
        text: turn.text,
      };
      const failed =
        turn.failed ||
        (end.stopReason === 'end_turn' && failedAnswer && new RegExp(failedAnswer).test(turn.text));
      return failed
        ? [{ type: 'error', message: turn.text || 'It ended its turn without a word.' }, end]
        : [end];
    }
    if (notification?.sessionId !== turn.sessionId) return [];
    turn.text += spokenText(notification.update);
    if (failureSign && line.includes(failureSign)) turn.failed = true;
    if (turn.gated || !isWork(notification.update)) return [];
    turn.gated = true;
    return [{ type: 'gate', name: MID_TURN }];
  }
}
