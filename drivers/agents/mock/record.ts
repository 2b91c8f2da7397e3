import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { AcpClient, type ClientOptions } from '../acp/client.ts';
import type { Child } from '../../core/sandbox/child.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { listTree } from '../../core/files.ts';
import { normalise } from './normalise.ts';
import type { Step, Transcript } from './transcript-schema.ts';
import { asNotification, isWork, MID_TURN, type Frame, type Side } from '../acp/frame.ts';

const CHUNKS = { agent_message_chunk: 'say', agent_thought_chunk: 'think' } as const;

function updateToStep(update: acp.SessionUpdate): Step {
  const chunk =
    update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk'
      ? update
      : undefined;
  return chunk?.content.type === 'text'
    ? { type: CHUNKS[chunk.sessionUpdate], text: chunk.content.text }
    : { type: 'update', update };
}

function callToStep({ method, params }: Frame): Step | undefined {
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
class Recorder {
  readonly steps: Step[] = [];
  #inTurn = false;
  #gated = false;
  /** By the id of the request that made each, and then by the terminal's. */
  readonly #terminals = new Map<string, { kill?: boolean }>();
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
    const update = asNotification(frame)?.update;
    // It lists what the user has installed, and comes before or after the prompt by chance.
    if (update?.sessionUpdate === 'available_commands_update') return;
    if (update && isWork(update) && !this.#gated) {
      this.#gated = true;
      this.steps.push({ type: 'gate', name: MID_TURN });
    }
    const [step, last] = [update ? updateToStep(update) : callToStep(frame), this.steps.at(-1)];
    if (step?.type === 'terminal') this.#terminals.set(`request ${frame.id}`, step);
    // Where a stream breaks is chance, and a path or a secret could be split there.
    if ((step?.type === 'say' || step?.type === 'think') && last?.type === step.type) last.text += step.text;
    else if (step) this.steps.push(step);
  };
}

const LARGEST_FILE_BYTES = 256 * 1024;

export interface Recording {
  transcript: Transcript;
  steps: number;
  /** Files of the agent that are too large, or no text. */
  leftOut: string[];
}

/** Most agents write files by themselves, which no frame shows. */
async function savedFiles(project: string, leftOut: string[]): Promise<Step[]> {
  const steps: Step[] = [];
  for (const { path: file, kind } of await listTree(project, (dir) => dir === '.git')) {
    if (kind === 'empty-dir') continue;
    const full = path.join(project, file);
    const content =
      kind === 'file' && statSync(full).size <= LARGEST_FILE_BYTES ? await readFile(full, 'utf8') : '\0';
    if (/[\0\uFFFD]/.test(content)) leftOut.push(file);
    else steps.push({ type: 'save', file, content });
  }
  return steps;
}

/** Gives an agent one prompt in an empty project, allows all that it asks for, and writes down what it does. */
export async function recordTurn(
  agent: Child,
  sandbox: Sandbox,
  { prompt, auth, ...options }: Omit<ClientOptions, 'onFrame'> & { prompt: string; auth?: string },
): Promise<Recording> {
  const recorder = new Recorder();
  await using client = new AcpClient(agent, sandbox, { ...options, onFrame: recorder.onFrame });
  const { agentInfo } = await client.initialize();
  if (auth) await client.authenticate(auth);
  const sessionId = await client.newSession();
  const { stopReason } = await client.prompt(sessionId, prompt);

  const leftOut: string[] = [];
  const steps = [...recorder.steps, ...(await savedFiles(sandbox.project, leftOut))];
  const description = `Recorded${agentInfo ? ` from ${agentInfo.name} ${agentInfo.version}` : ''}, for the prompt: ${prompt}`;
  const folders: [string, string][] = [
    ['cwd', sandbox.project],
    // Some agents show a path from the root, without it.
    ['cwd', path.relative(path.parse(sandbox.project).root, sandbox.project)],
    ['tmp', sandbox.tempRoot.root],
    ['home', homedir()],
    ['tmp', tmpdir()],
  ];
  return {
    transcript: normalise(
      { schemaVersion: 1 as const, description, turns: [{ steps, stopReason }] },
      { sessionId, folders },
    ),
    steps: steps.length,
    leftOut,
  };
}
