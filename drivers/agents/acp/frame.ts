// The mock agent loads this file as it starts, so it does without zod and without the SDK's code.
import { openSync, writeSync } from 'node:fs';
import type { PromptRequest, SessionNotification, SessionUpdate } from '@agentclientprotocol/sdk';
import { excerpt } from '../../core/text.ts';
import type { Moment } from '../../core/tracer.ts';

export type Side = 'agent' | 'client';

/** A JSON-RPC request, notification or response. */
export interface Frame {
  jsonrpc: '2.0';
  id?: string | number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: unknown };
}

const NEWLINE = 10;
const FRAME_LIMIT_MB = 8;

export class FrameTooLarge extends Error {
  constructor() {
    super(`a frame over the limit of ${FRAME_LIMIT_MB} MB`);
  }
}

/** Unlike readline, this has a limit, and tells when the last line was cut off. */
export async function* readLines(
  input: AsyncIterable<Buffer>,
): AsyncGenerator<{ text: string; cut: boolean }> {
  let [parts, size]: [Buffer[], number] = [[], 0];
  const take = (): string => {
    const text = Buffer.concat(parts).toString().trim();
    [parts, size] = [[], 0];
    return text;
  };
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.includes(NEWLINE, start) ? chunk.indexOf(NEWLINE, start) : chunk.length;
      parts.push(chunk.subarray(start, end));
      if ((size += end - start) > FRAME_LIMIT_MB * 1024 * 1024) throw new FrameTooLarge();
      const text = end < chunk.length ? take() : '';
      start = end + 1;
      if (text) yield { text, cut: false };
    }
  }
  const text = take();
  if (text) yield { text, cut: true };
}

function isFrame(value: unknown): value is Frame {
  const { jsonrpc, id, method, result, error } = Object(value) as Record<string, unknown>;
  const { code, message } = Object(error) as Record<string, unknown>;
  const isResponse = id !== undefined && (result === undefined) !== (error === undefined);
  return (
    jsonrpc === '2.0' &&
    (id === undefined || id === null || typeof id === 'string' || typeof id === 'number') &&
    (error === undefined || (Number.isInteger(code) && typeof message === 'string')) &&
    (method === undefined ? isResponse : typeof method === 'string')
  );
}

export function parseFrame(line: string): Frame | 'not JSON' | 'not JSON-RPC' {
  try {
    const value: unknown = JSON.parse(line);
    return isFrame(value) ? value : 'not JSON-RPC';
  } catch {
    return 'not JSON';
  }
}

export function toMoment(frame: Frame, from: Side, method = 'unknown'): Moment {
  const update = (frame.params as { update?: { sessionUpdate?: unknown } } | null | undefined)?.update;
  const what = frame.error ? 'error' : frame.method ? update?.sessionUpdate : 'result';
  return {
    kind: 'frame',
    at: Date.now(),
    label: `${from} → ${method}${typeof what === 'string' ? ` (${what})` : ''}`,
    detail: excerpt(JSON.stringify(frame), 1000, false),
  };
}

/** Given to the mock agent or the tap before their other arguments, and followed by the file of a `FrameLog`. */
export const LOG_FLAG = '--log-frames';

export function splitLogFlag(args: string[]): [logFile: string | undefined, ...others: string[]] {
  return args[0] === LOG_FLAG ? [args[1], ...args.slice(2)] : [undefined, ...args];
}

/** Follows a conversation, since only its request says which method a response belongs to. */
export class Conversation {
  readonly #open: Record<Side, Map<Frame['id'], string>> = { agent: new Map(), client: new Map() };
  readonly #logFile?: string;
  #log?: number;

  constructor(logFile?: string) {
    this.#logFile = logFile;
  }

  /** How many requests from this side have no answer yet. */
  unanswered(from: Side): number {
    return this.#open[from].size;
  }

  /** Returns the method that the frame calls or answers. */
  follow(frame: Frame, from: Side): string | undefined {
    const asked = this.#open[from === 'agent' ? 'client' : 'agent'];
    const method = frame.method ?? asked.get(frame.id);
    if (frame.method === undefined) asked.delete(frame.id);
    else if (frame.id !== undefined) this.#open[from].set(frame.id, frame.method);
    try {
      // Written at once, since the agent may be killed at any time.
      if (this.#logFile)
        writeSync(
          (this.#log ??= openSync(this.#logFile, 'a')),
          `${JSON.stringify(toMoment(frame, from, method))}\n`,
        );
    } catch {
      // A log that cannot be written must not change what the agent does.
    }
    return method;
  }
}

export function asNotification({ method, params }: Frame): SessionNotification | undefined {
  return method === 'session/update' ? (params as SessionNotification) : undefined;
}

export function promptText({ prompt }: PromptRequest): string {
  return prompt.map((block) => (block.type === 'text' ? block.text : '')).join('');
}

/** What the agent says to the user, without its thoughts and tool calls. */
export function spokenText(update: SessionUpdate): string {
  return update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text'
    ? update.content.text
    : '';
}

/** The gate that a real agent, or a recording of one, stands at once it has begun to work. */
export const MID_TURN = 'mid-turn';

export function isWork({ sessionUpdate }: SessionUpdate): boolean {
  return ['agent_message_chunk', 'agent_thought_chunk', 'tool_call'].includes(sessionUpdate);
}
