import { promptAgent } from '../dispatch/acp-turn.ts';
import { openAgentSource } from '../dispatch/source.ts';
import { Controller } from '../mock-agent/controller.ts';
import type { Platform } from '../platform/schema.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { Site } from '../sandbox/site.ts';
import { Blocked } from '../support/errors.ts';
import { harnessFailure } from './classify.ts';
import type { Harness } from './harness-schema.ts';

/** One short turn without the platform, so that a bad credential or harness is never taken for its fault. */
export async function preflight(site: Site, platform: Platform, { title }: Harness): Promise<void> {
  const sandbox = await Sandbox.create(site);
  await using source = await openAgentSource({ sandbox, platform });
  using controller = await Controller.listen();
  controller.openGates();
  const { agentTurnMs: timeoutMs, stopMs } = platform.timeouts;
  const agent = sandbox.spawn(source.command(controller.port), { piped: true });
  const report = await promptAgent(agent, sandbox, {
    text: 'Reply with one word. Use no tools.',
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
