import { z } from 'zod';
import { installedCommand } from '../../install/installation.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { fill } from '../../core/text.ts';
import type { Target } from '../../lane/chain/cli.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { commandFailure, type CommandResult } from '../../core/sandbox/command.ts';
import { parseJson } from '../../core/json.ts';
import { compiledFile } from '../../core/own-files.ts';
import type { TurnReport } from '../../agents/acp/prompt.ts';
import type { Launch } from '../../lane/chain/route.ts';

type Harness = NonNullable<LaneConfig['dispatch']['harness']>;

const runResult = z.object({
  type: z.literal('run_result'),
  text: z.string(),
  exitReason: z.string(),
  error: z.object({ message: z.string() }).nullish(),
});

/** The harness CLI prints JSON lines, which end in a `run_result`. */
export function readHarnessReport(bin: string, result: CommandResult): TurnReport {
  const last = result.stdout
    .split('\n')
    .map((line) => parseJson(line, runResult))
    .findLast((line) => line.ok);
  if (!last)
    throw commandFailure(`${bin} printed no run_result line.`, result, 'JSON lines that end in a run_result');
  const { text, exitReason, error } = last.value;
  const ok = exitReason === 'completed';
  if (ok !== (result.code === 0)) {
    throw commandFailure(
      `The exit code of ${bin} contradicts its report that the agent ${exitReason}.`,
      result,
    );
  }
  return ok
    ? { ok, text }
    : { ok, reason: `the agent ${exitReason}${error ? `: ${error.message.trim()}` : ''}` };
}

/** The platform's own harness CLI starts the agent, which it finds on PATH under the name that it expects. */
export async function launchViaHarness(
  target: Target,
  harness: Harness,
  agent: Argv,
  prompt: string,
): Promise<Launch> {
  const { sandbox, installation } = target;
  const bridge: Argv = [
    process.execPath,
    compiledFile('drivers/platforms/babysitter/hermes-main.js'),
    sandbox.root,
    ...agent,
    '--',
  ];
  const env = await sandbox.shim(harness.agent, harness.protocol === 'acp' ? agent : bridge);
  const [bin, ...args] = harness.command;
  const values = { agent: harness.agent, prompt, project: sandbox.project };
  const argv = await installedCommand(installation, [bin, ...args.map((arg) => fill(arg, values))]);
  return {
    by: bin,
    argv,
    child: sandbox.spawn(argv, { env }),
    limitMs: target.config.timeouts.agentTurnMs,
    report: (result) => Promise.resolve(readHarnessReport(bin, result)),
  };
}
