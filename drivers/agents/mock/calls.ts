// The steps in which the mock agent asks something of its client.
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import type { CallStep, PermissionStep } from './steps.ts';

const { session, fs, terminal } = acp.methods.client;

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
    const { line, limit } = step;
    return (
      await ask<acp.ReadTextFileResponse>(fs.readTextFile, {
        path: path.resolve(cwd, step.path),
        line,
        limit,
      })
    ).content;
  }
  if (step.type === 'write')
    return ask(fs.writeTextFile, { path: path.resolve(cwd, step.path), content: step.content }).then(
      () => '',
    );
  const { command, args, outputByteLimit } = step;
  const created = await ask<acp.CreateTerminalResponse>(terminal.create, {
    command,
    args,
    cwd: path.resolve(cwd, step.cwd ?? '.'),
    outputByteLimit,
  });
  const named = { terminalId: created.terminalId };
  if (step.kill) await ask(terminal.kill, named);
  await ask(terminal.waitForExit, named);
  const { output } = await ask<acp.TerminalOutputResponse>(terminal.output, named);
  await ask(terminal.release, named);
  return output;
}

/** Returns the names of the branches that fit the answer, the best first. */
export async function askPermission(
  ask: Ask,
  { toolCall, options = DEFAULT_OPTIONS }: PermissionStep,
): Promise<string[]> {
  const { outcome } = await ask<acp.RequestPermissionResponse>(session.requestPermission, {
    toolCall,
    options,
  });
  if (outcome.outcome === 'cancelled') return ['cancelled'];
  const chosen = options.find(({ optionId }) => optionId === outcome.optionId);
  if (!chosen)
    throw acp.RequestError.invalidParams(undefined, `"${outcome.optionId}" was not among the options`);
  return [outcome.optionId, String(chosen.kind).replace(/_.*/, '')];
}
