import path from 'node:path';
import type { Attach } from '../tracer.ts';
import { os } from '../os/index.ts';
import { CheckFailure, Refusal } from '../errors.ts';
import { duration, excerpt, tail } from '../text.ts';
import { describeExit, type Argv, type Child, type Exit } from './child.ts';

export interface CommandResult extends Exit {
  commandLine: string;
  stdout: string;
  stderr: string;
}

export function stepTitle([file, ...args]: Argv): string {
  const line = os.commandLine([path.basename(file), ...args]).replace(/\s+/g, ' ');
  return `$ ${line.length > 160 ? `${line.slice(0, 160)}…` : line}`;
}

/** Attaches argv, exit code and output to the current step. The environment is never shown. */
export async function attachOutcome(child: Child, attach: Attach): Promise<CommandResult> {
  const exit = child.running ? undefined : await child.exited;
  const { stdout, stderr } = await child.output();
  const ending = exit ? describeExit(exit) : 'is still running';
  await attach(
    'command',
    `$ ${child.commandLine}\n${ending}\n\n--- stdout\n${stdout}\n--- stderr\n${stderr}`,
  );
  return { code: null, signal: null, ...exit, commandLine: child.commandLine, stdout, stderr };
}

/** Waits for a command to end. Its exit code is for the caller to judge; running over the limit is a failure. */
export async function finish(
  child: Child,
  name: string,
  timeoutMs: number,
  attach: Attach,
): Promise<CommandResult> {
  const ended = await child.exitsWithin(timeoutMs);
  await child.kill();
  const result = await attachOutcome(child, attach);
  if (!ended) throw commandFailure(`${name} did not end within ${duration(timeoutMs)}.`, result);
  return result;
}

/** The failure of a command that gave no reply. It is a `Refusal` if the command chose an exit code other than 0. */
export function commandRefusal(
  ...[message, result, expected]: Parameters<typeof commandFailure>
): CheckFailure {
  const failure = commandFailure(message, result, expected);
  return result.code ? new Refusal(message, failure.problem) : failure;
}

export function commandFailure(message: string, result: CommandResult, expected?: string): CheckFailure {
  const seen = [
    result.stdout.trim() ? `stdout ${excerpt(result.stdout)}` : 'nothing on stdout',
    `it ${describeExit(result)}`,
  ].join('; ');
  return new CheckFailure(message, {
    expected,
    seen: [seen, tail(result.stderr)].filter(Boolean).join('\n'),
    command: result.commandLine,
  });
}
