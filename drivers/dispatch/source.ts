import { provideHarness } from '../live/install.ts';
import { readyHarness } from '../live/launch.ts';
import { readTranscript, transcriptFile } from '../mock-agent/transcript.ts';
import type { Target } from '../run/cli.ts';
import type { Argv } from '../sandbox/child.ts';
import { compiledFile } from '../support/own-files.ts';

/** The agent of one turn: the mock with its transcript, or the lane's real harness. Both give receipts. */
export interface AgentSource extends AsyncDisposable {
  command(controlPort: number): Argv;
}

export async function openAgentSource(
  { sandbox, platform }: Pick<Target, 'sandbox' | 'platform'>,
  transcript?: string,
): Promise<AgentSource> {
  const { agent, install, timeouts } = platform;
  if (agent.harness) {
    const installed = await provideHarness(agent.harness, {
      site: sandbox.site,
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
      compiledFile('drivers/mock-agent/main.js'),
      String(port),
      file ?? '-',
    ],
    [Symbol.asyncDispose]: () => Promise.resolve(),
  };
}
