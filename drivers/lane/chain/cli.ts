import path from 'node:path';
import type { z } from 'zod';
import { installedCommand, type Installation } from '../../install/installation.ts';
import type { Receipt } from '../../agents/mock/control.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { commandFailure } from '../../core/sandbox/command.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { UsageError } from '../../core/errors.ts';
import { parseJson } from '../../core/json.ts';
import { excerpt } from '../../core/text.ts';
import type { Run } from './run.ts';

/** An installed platform in one sandbox: what stages 2 to 5 work on. */
export interface Target {
  config: LaneConfig;
  installation: Installation;
  sandbox: Sandbox;
  /** Those that were created in the sandbox. */
  runs: Run[];
  /** The agent's turns, in the order in which they were started. */
  turns: { runId: string; receipts: readonly Receipt[] }[];
}

export function runsDirOf({ config, sandbox }: Target): string {
  return path.join(sandbox.project, config.layout.runsDir ?? '.');
}

export function orchestratorBin({ orchestrator }: LaneConfig): string {
  if (orchestrator) return orchestrator.bin;
  throw new UsageError('The config names no orchestrator.bin.');
}

export interface Call<Reply> {
  args: readonly [verb: string, ...rest: string[]];
  reply: z.ZodType<Reply>;
  cwd?: string;
  /** The exit code says little: a failed run exits 0, and a committed error exits 1. So the reply decides. */
  exitsNonZero?: (reply: Reply) => boolean;
}

/** Calls the installed orchestrator CLI and parses its reply. */
export async function callCli<Reply>(
  { config, installation, sandbox }: Target,
  call: Call<Reply>,
): Promise<Reply> {
  const bin = orchestratorBin(config);
  const argv = await installedCommand(installation, [bin, ...call.args, '--json']);
  const result = await sandbox.exec(argv, { cwd: call.cwd, timeoutMs: config.timeouts.commandMs });
  const name = `${bin} ${call.args[0]}`;
  const parsed = parseJson(result.stdout, call.reply);
  if (!parsed.ok) {
    const complaint = /^.*error.*$/im.exec(result.stderr)?.[0] ?? result.stderr;
    const what = !result.stdout.trim()
      ? `printed no reply${complaint.trim() ? `: ${excerpt(complaint)}` : ''}`
      : parsed.why.startsWith('not valid JSON')
        ? `printed something that is not JSON: ${excerpt(result.stdout, 80)}`
        : `printed JSON of the wrong shape (${parsed.why})`;
    throw commandFailure(`${name} ${what}.`, result, 'one JSON document on stdout');
  }
  if (result.code !== 0 && !(result.code !== null && call.exitsNonZero?.(parsed.value))) {
    throw commandFailure(`${name} printed a reply, then ended in an error.`, result, 'exit code 0');
  }
  return parsed.value;
}
