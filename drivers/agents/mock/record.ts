import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { AcpClient, type ClientOptions } from '../acp/client.ts';
import type { Peer } from '../acp/peer.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { listTree } from '../../core/files.ts';
import { normalise } from './normalise.ts';
import { Recorder } from './recorder.ts';
import type { Step } from './steps.ts';
import type { TranscriptInput } from './transcript.ts';

const LARGEST_FILE_BYTES = 256 * 1024;

export interface Recording {
  transcript: TranscriptInput;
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
  peer: Peer,
  sandbox: Sandbox,
  {
    prompt,
    auth,
    ...options
  }: Pick<ClientOptions, 'timeoutMs' | 'stopMs'> & { prompt: string; auth?: string },
): Promise<Recording> {
  const recorder = new Recorder();
  await using client = new AcpClient(peer, sandbox, { ...options, onFrame: recorder.onFrame });
  const { agentInfo } = await client.initialize();
  if (auth) await client.authenticate(auth);
  const sessionId = await client.newSession();
  const { stopReason } = await client.prompt(sessionId, prompt);

  const leftOut: string[] = [];
  const steps = [...recorder.steps, ...(await savedFiles(sandbox.project, leftOut))];
  const description = `Recorded${agentInfo ? ` from ${agentInfo.name} ${agentInfo.version}` : ''}, for the prompt: ${prompt}`;
  const places: [string, string][] = [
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
      { sessionId, places },
    ),
    steps: steps.length,
    leftOut,
  };
}
