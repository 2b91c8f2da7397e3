import type { Target } from './cli.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import type { Launch } from './route.ts';

/** The framework is the ACP client, for a platform that has none. */
export async function launchViaAcp({ sandbox, config }: Target, agent: Argv, text: string): Promise<Launch> {
  const { promptAgent } = await import('../../agents/acp/prompt.ts');
  const { agentTurnMs: timeoutMs, stopMs } = config.timeouts;
  const child = sandbox.spawn(agent, { piped: true });
  const report = promptAgent(child, sandbox, { text, timeoutMs, stopMs });
  // The client's own limits come first: one for each of its three requests, and two to stop the agent.
  return {
    by: 'the ACP client',
    argv: agent,
    child,
    limitMs: 3 * (timeoutMs + stopMs),
    report: () => report,
  };
}
