import { provideHarness } from './harnesses/install.ts';
import { readyHarness, type AgentSource } from './harnesses/launch.ts';
import { readTranscript, transcriptFile } from './mock/transcript.ts';
import type { AgentSettings } from './schema.ts';
import type { InstallSettings } from '../install/schema.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { compiledFile } from '../core/own-files.ts';

/** The parts of a lane's config that starting an agent needs. */
export interface AgentConfig {
  agent: AgentSettings;
  install: InstallSettings;
  timeouts: { installMs: number };
}

export async function openAgentSource(
  { sandbox, config }: { sandbox: Sandbox; config: AgentConfig },
  transcript?: string,
): Promise<AgentSource> {
  const { agent, install, timeouts } = config;
  if (agent.harness) {
    const installed = await provideHarness(agent.harness, {
      tempRoot: sandbox.tempRoot,
      install,
      timeoutMs: timeouts.installMs,
    });
    return readyHarness(sandbox, agent.harness, installed, agent.rehearsalUrl);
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
