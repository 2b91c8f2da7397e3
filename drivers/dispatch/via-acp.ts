import type { Target } from '../run/cli.ts';
import type { Argv } from '../sandbox/child.ts';
import type { Launch } from './route.ts';

/** The framework is the ACP client, for a platform that has none. */
export async function launchViaAcp({ sandbox }: Target, agent: Argv, prompt: string): Promise<Launch> {
  const { promptAgent } = await import('./acp-client.ts');
  const child = sandbox.spawn(agent, { piped: true });
  const report = promptAgent(child.pipes, { cwd: sandbox.project, text: prompt });
  return { by: 'the ACP client', argv: agent, child, report: () => report };
}
