import path from 'node:path';
import { chooseForm, requireProgram } from './harnesses/harness-schema.ts';
import { provideHarness } from './harnesses/install.ts';
import { readyHarness, type AgentSource } from './harnesses/launch.ts';
import { findRuntime } from './harnesses/runtime.ts';
import { readTranscript, transcriptFile } from './mock/transcript.ts';
import type { AgentSettings } from './schema.ts';
import type { InstallSettings } from '../install/schema.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { compiledFile } from '../core/own-files.ts';

/** The parts of a lane's config that starting an agent needs. */
export interface AgentConfig {
  agent: AgentSettings;
  install: InstallSettings;
  dispatch?: { via: string };
  timeouts: { installMs: number; agentTurnMs?: number };
}

export async function openAgentSource(
  { sandbox, config }: { sandbox: Sandbox; config: AgentConfig },
  transcript?: string,
): Promise<AgentSource> {
  const { agent, install, timeouts } = config;
  if (agent.harness) {
    const { harness, rehearsalUrl } = agent;
    const form = chooseForm(config);
    const program = requireProgram(harness, form);
    const runtime = await findRuntime(harness);
    const argv = await provideHarness(harness, program, {
      tempRoot: sandbox.tempRoot,
      install,
      timeoutMs: timeouts.installMs,
    });
    const searched = [...(runtime ? [runtime] : []), ...(program.npm ? [path.dirname(argv[0])] : [])];
    const startMs = timeouts.agentTurnMs ?? timeouts.installMs;
    return readyHarness(sandbox, harness, { form, argv, searched }, { rehearsalUrl, startMs });
  }
  const file = await transcriptFile(agent.transcript ?? transcript);
  // Read here too: behind a harness CLI, a bad transcript would pass for a crashed agent.
  await readTranscript(file);
  return {
    command: (port) => [
      process.execPath,
      compiledFile('drivers/agents/mock/main.js'),
      String(port),
      file ?? '-',
    ],
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
