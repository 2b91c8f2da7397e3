import { promptAgent } from './acp/prompt.ts';
import { openAgentSource, type AgentConfig } from './source.ts';
import { Controller } from './mock/controller.ts';
import { Sandbox } from '../core/sandbox/sandbox.ts';
import type { TempRoot } from '../core/sandbox/temp-root.ts';
import { Blocked } from '../core/errors.ts';
import { harnessFailure } from './harnesses/classify.ts';
import type { Harness } from './harnesses/harness-schema.ts';

/** One short turn without the platform, so that a bad credential or harness is never taken for its fault. */
export async function preflight(
  tempRoot: TempRoot,
  config: AgentConfig & { timeouts: { agentTurnMs: number; stopMs: number } },
  { title }: Harness,
): Promise<void> {
  const sandbox = await Sandbox.create(tempRoot);
  await using source = await openAgentSource({ sandbox, config });
  using controller = await Controller.listen();
  controller.openGates();
  const { agentTurnMs: timeoutMs, stopMs } = config.timeouts;
  const agent = sandbox.spawn(source.command(controller.port), { piped: true });
  const report = await promptAgent(agent, sandbox, {
    text: 'Reply with one word. Use no tools.',
    lenient: true,
    timeoutMs,
    stopMs,
  });
  const failure = harnessFailure(title, controller.receipts);
  if (failure?.problem.class) throw failure;
  if (!failure && report.ok) return;
  const { reason = '', details } = report.ok ? {} : report;
  throw new Blocked(
    `${title} does not work here, even without the platform. ${failure?.problem.message ?? reason}`,
    'Try it by hand, or delete its copy in the cache.',
    { seen: details },
  );
}
