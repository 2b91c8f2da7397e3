// The steps in which the mock agent asks something of its client, or misbehaves.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { Wire } from '../acp/wire.ts';
import { rpcError } from './connection.ts';
import type { CallStep, PermissionStep, Step } from './transcript-schema.ts';

const DEFAULT_OPTIONS = [
  { optionId: 'allow', name: 'Allow', kind: 'allow_once' },
  { optionId: 'reject', name: 'Reject', kind: 'reject_once' },
];

export type Ask = <Result>(method: string, params: object) => Promise<Result>;

export function isOffered({ type }: CallStep, offered: acp.ClientCapabilities): boolean {
  return Boolean(
    { read: offered.fs?.readTextFile, write: offered.fs?.writeTextFile, terminal: offered.terminal }[type],
  );
}

/** The protocol lets an agent send some kinds of update only to a client that asked for them. */
export function isUnderstood(
  { sessionUpdate: kind }: acp.SessionUpdate,
  offered: acp.ClientCapabilities,
): boolean {
  if (kind.startsWith('plan_')) return Boolean(offered.plan);
  if (kind.startsWith('compaction_')) return Boolean(offered.session?.compaction);
  if (/^(subagent_|session_message)/.test(kind)) return Boolean(offered.subagents);
  return kind !== 'notice' || Boolean(offered.session?.notices);
}

/** Returns the file's content, or the command's output. */
export async function call(ask: Ask, step: CallStep, cwd: string): Promise<string> {
  if (step.type === 'read') {
    const params = { path: path.resolve(cwd, step.path), line: step.line, limit: step.limit };
    return (await ask<acp.ReadTextFileResponse>('fs/read_text_file', params)).content;
  }
  if (step.type === 'write') {
    await ask('fs/write_text_file', { path: path.resolve(cwd, step.path), content: step.content });
    return '';
  }
  const { command, args = [], outputByteLimit } = step;
  const created = await ask<acp.CreateTerminalResponse>('terminal/create', {
    command,
    args,
    cwd: path.resolve(cwd, step.cwd ?? '.'),
    outputByteLimit,
  });
  const named = { terminalId: created.terminalId };
  if (step.kill) await ask('terminal/kill', named);
  await ask('terminal/wait_for_exit', named);
  const { output } = await ask<acp.TerminalOutputResponse>('terminal/output', named);
  await ask('terminal/release', named);
  return output;
}

/** Returns the names of the branches that fit the answer, the best first. */
export async function askPermission(
  ask: Ask,
  { toolCall, options = DEFAULT_OPTIONS }: PermissionStep,
): Promise<string[]> {
  const { outcome } = await ask<acp.RequestPermissionResponse>('session/request_permission', {
    toolCall,
    options,
  });
  if (outcome.outcome === 'cancelled') return ['cancelled'];
  const chosen = options.find(({ optionId }) => optionId === outcome.optionId);
  if (!chosen) throw rpcError('Invalid params', `"${outcome.optionId}" was not among the options`);
  return [outcome.optionId, String(chosen.kind).replace(/_.*/, '')];
}

const FLOOD_LINE = 'stderr flood from the mock agent\n';
const IDLE = "require('node:net').createServer().listen(0, '127.0.0.1')";

type FaultStep = Extract<Step, { type: 'exit' | 'raw' | 'cut' | 'flood' | 'orphan' }>;

async function flood(bytes: number): Promise<void> {
  process.stderr.on('error', () => undefined);
  const block = FLOOD_LINE.repeat(2048);
  for (let left = bytes; left > 0; left -= block.length)
    await new Promise((resolve) => process.stderr.write(block.slice(0, left), resolve));
}

export async function misbehave(step: FaultStep, wire: Wire): Promise<void> {
  if (step.type === 'raw') return wire.sendRaw(`${step.text.repeat(step.repeat ?? 1)}\n`);
  if (step.type === 'flood') return flood(step.bytes);
  if (step.type === 'orphan') {
    const { spawn } = await import('node:child_process');
    const stdout = step.holdsStdout ? 'inherit' : 'ignore';
    spawn(process.execPath, ['-e', IDLE, 'mock-agent-orphan'], {
      detached: true,
      stdio: ['ignore', stdout, 'ignore'],
    }).unref();
    return;
  }
  if (step.type === 'cut') await wire.sendRaw('{"jsonrpc":"2.0","method":"session/update","params":{"sessi');
  process.exit(step.code ?? 1);
}
