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
  if (method === 'fs/read_text_file') {
    const { path, line, limit } = params as acp.ReadTextFileRequest;
    return { type: 'read', path, line: line ?? undefined, limit: limit ?? undefined };
  }
  if (method === 'fs/write_text_file') {
    const { path, content } = params as acp.WriteTextFileRequest;
    return { type: 'write', path, content };
  }
  if (method !== 'terminal/create') return undefined;
  const { command, args = [], cwd, outputByteLimit } = params as acp.CreateTerminalRequest;
  return {
    type: 'terminal',
    command,
    args,
    cwd: cwd ?? undefined,
    outputByteLimit: outputByteLimit ?? undefined,
    kill: false,
  };
}

/** Turns the frames of one prompt turn into steps. */
export class Recorder {
  readonly steps: Step[] = [];
  #inTurn = false;
  #gated = false;
  /** By the id of the request that made each, and then by the terminal's. */
  readonly #terminals = new Map<string, { kill: boolean }>();
  readonly #awaited = new Set<string>();

  /** A command that the agent ended, or never waited for, may have no end that a replay could wait for. */
  #followTerminal({ id, params, result }: Frame, from: Side, method?: string): void {
    const { terminalId } = ((from === 'client' ? result : params) ?? {}) as { terminalId?: string };
    const step = this.#terminals.get(from === 'client' ? `request ${id}` : `terminal ${terminalId}`);
    if (!step || terminalId === undefined) return;
    if (from === 'client') this.#terminals.set(`terminal ${terminalId}`, step);
    else if (method === 'terminal/wait_for_exit') this.#awaited.add(terminalId);
    else if (method === 'terminal/kill') step.kill = true;
    else if (method === 'terminal/release') step.kill ||= !this.#awaited.has(terminalId);
  }

  readonly onFrame = (frame: Frame, from: Side, method?: string): void => {
    if (method === 'session/prompt') this.#inTurn = from === 'client';
    if (method?.startsWith('terminal/')) this.#followTerminal(frame, from, method);
    if (!this.#inTurn || from === 'client') return;
    const update = notificationOf(frame)?.update;
    // It lists what the user has installed, and comes before or after the prompt by chance.
    if (update?.sessionUpdate === 'available_commands_update') return;
    if (update && isWork(update) && !this.#gated) {
      this.#gated = true;
      this.steps.push({ type: 'gate', name: MID_TURN });
    }
    const [step, last] = [update ? stepOfUpdate(update) : stepOfCall(frame), this.steps.at(-1)];
    if (step?.type === 'terminal') this.#terminals.set(`request ${frame.id}`, step);
    // Where a stream breaks is chance, and a path or a secret could be split there.
    if ((step?.type === 'say' || step?.type === 'think') && last?.type === step.type) last.text += step.text;
    else if (step) this.steps.push(step);
  };
}
