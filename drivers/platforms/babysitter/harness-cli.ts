// Dispatch through a harness CLI of babysitter's kind, which finds the agent on PATH under a name that it knows.
import { z } from 'zod';
import type { TurnReport } from '../../agents/acp/prompt.ts';
import { binName, template } from '../../core/fields.ts';
import { parseJson } from '../../core/json.ts';
import { compiledFile } from '../../core/own-files.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import { commandFailure, type CommandResult } from '../../core/sandbox/command.ts';
import { fill } from '../../core/text.ts';
import type { Dispatch, DriverContext } from '../driver.ts';

export const harnessCliSchema = z.strictObject({
  /** A bin and its arguments. `{agent}`, `{prompt}` and `{project}` are filled in. */
  command: z
    .tuple([binName], template('agent', 'prompt', 'project'))
    .refine((argv) => argv.some((arg) => arg.includes('{prompt}')), 'must pass {prompt}'),
  /** The name under which the harness CLI looks for the agent on PATH. */
  agent: binName,
  /** What the harness CLI expects the agent to speak. `hermes` is bridged to ACP. */
  protocol: z.enum(['acp', 'hermes']),
});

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

export async function dispatchByHarnessCli(
  harness: z.output<typeof harnessCliSchema>,
  { sandbox, project }: DriverContext,
  { task, agent, cli }: Dispatch,
): Promise<TurnReport> {
  const hermes = compiledFile('drivers/platforms/babysitter/hermes-main.js');
  const bridge: Argv = [
    process.execPath,
    hermes,
    sandbox.root,
    agent.real ? 'real' : 'mock',
    ...agent.argv,
    '--',
  ];
  const { env } = await sandbox.shim(harness.agent, harness.protocol === 'acp' ? agent.argv : bridge);
  const [bin, ...templates] = harness.command;
  const args = templates.map((arg) => fill(arg, { agent: harness.agent, prompt: task.prompt, project }));
  return readHarnessReport(bin, await cli.exec(bin, args, { env }));
}
