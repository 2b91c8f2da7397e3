import type * as acp from '@agentclientprotocol/sdk';
import type { Frame, Side } from '../acp/frame.ts';
import { isWork, MID_TURN, notificationOf } from '../acp/updates.ts';
import type { Step } from './steps.ts';

const CHUNKS = { agent_message_chunk: 'say', agent_thought_chunk: 'think' } as const;

function stepOfUpdate(update: acp.SessionUpdate): Step {
  const chunk =
    update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk'
      ? update
      : undefined;
  return chunk?.content.type === 'text'
    ? { type: CHUNKS[chunk.sessionUpdate], text: chunk.content.text }
    : { type: 'update', update };
}

function stepOfCall({ method, params }: Frame): Step | undefined {
  if (method === 'session/request_permission') {
    const { toolCall, options } = params as acp.RequestPermissionRequest;
    // Only the allowed way was seen.
    return { type: 'permission', toolCall, options, on: { reject: [{ type: 'stop', reason: 'end_turn' }] } };
  }
  if (method === 'fs/read_text_file') return { type: 'read', path: (params as acp.ReadTextFileRequest).path };
  if (method === 'fs/write_text_file') {
    const { path, content } = params as acp.WriteTextFileRequest;
    return { type: 'write', path, content };
  }
  if (method !== 'terminal/create') return undefined;
  const { command, args = [], cwd } = params as acp.CreateTerminalRequest;
  return { type: 'terminal', command, args, cwd: cwd ?? undefined, kill: false };
}

/** Turns the frames of one prompt turn into steps. */
export class Recorder {
  readonly steps: Step[] = [];
  #inTurn = false;
  #gated = false;

  readonly onFrame = (frame: Frame, from: Side, method?: string): void => {
    if (method === 'session/prompt') this.#inTurn = from === 'client';
    if (!this.#inTurn || from === 'client') return;
    const update = notificationOf(frame)?.update;
    // It lists what the user has installed, and comes before or after the prompt by chance.
    if (update?.sessionUpdate === 'available_commands_update') return;
    if (update && isWork(update) && !this.#gated) {
      this.#gated = true;
      this.steps.push({ type: 'gate', name: MID_TURN });
    }
    const [step, last] = [update ? stepOfUpdate(update) : stepOfCall(frame), this.steps.at(-1)];
    // Where a stream breaks is chance, and a path or a secret could be split there.
    if ((step?.type === 'say' || step?.type === 'think') && last?.type === step.type) last.text += step.text;
    else if (step) this.steps.push(step);
  };
}
