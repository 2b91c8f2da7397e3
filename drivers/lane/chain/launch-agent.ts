// The two ways in which the agent of one task is started: by the platform, or else by the framework's own ACP client.
import type { TurnReport } from '../../agents/acp/prompt.ts';
import type { LaneConfig } from '../../config/schema.ts';
import { attachOutcome, stepTitle, type CommandResult } from '../../core/sandbox/command.ts';
import { createCli } from '../../platforms/cli.ts';
import type { Dispatch } from '../../platforms/driver.ts';
import type { AgentLink } from './agent-link.ts';
import { toLocation } from './steps.ts';
import type { Run } from './target.ts';

/** The turn sets the limit, from the moment at which the test lets it finish. */
const NO_LIMIT_MS = 2 ** 31 - 1;

export interface Launch {
  /** What started the agent, for the evidence. */
  via: LaneConfig['dispatch']['via'] | 'driver';
  /** Names it in messages. */
  by: string;
  limitMs: number;
  /** Gives no report when the platform has recorded the result itself. */
  ended: Promise<TurnReport | undefined>;
  /** The last command that it ran, once that has ended. */
  command?: CommandResult;
}

/** Aborting `signal` kills whatever it still runs. */
export async function launchAgent(
  run: Run,
  task: Dispatch['task'],
  link: AgentLink,
  signal: AbortSignal,
): Promise<Launch> {
  const { config, installation, sandbox } = run.target;
  const { agentTurnMs, stopMs } = config.timeouts;
  const { steps, verbs } = await run.target.platform();
  const onEnd = (result: CommandResult): void => void (launch.command = result);

  const byClient = async (): Promise<TurnReport> => {
    const { promptAgent } = await import('../../agents/acp/prompt.ts');
    return sandbox.tracer.step(stepTitle(link.plainArgv), async (attach) => {
      signal.throwIfAborted();
      const child = sandbox.spawn(link.plainArgv, { piped: true });
      signal.addEventListener('abort', () => void child.kill());
      const report = await promptAgent(child, sandbox, {
        text: task.prompt,
        lenient: link.command.real,
        timeoutMs: agentTurnMs,
        stopMs,
      });
      onEnd(await attachOutcome(child, attach));
      return report;
    });
  };

  const cli = createCli(installation, sandbox, { timeoutMs: NO_LIMIT_MS, signal, onEnd });
  const launch: Launch = steps?.dispatch
    ? {
        via: config.dispatch.via === 'acp' ? 'driver' : config.dispatch.via,
        by: verbs?.dispatch ?? 'the platform',
        limitMs: agentTurnMs,
        ended: Promise.resolve(steps.dispatch({ run: toLocation(run), task, agent: link.command, cli })).then(
          (report) => report ?? undefined,
        ),
      }
    : // The client's own limits come first: one for each of its three requests, and two to stop the agent.
      { via: 'acp', by: 'the ACP client', limitMs: 3 * (agentTurnMs + stopMs), ended: byClient() };
  // It is awaited only when the test finishes the turn.
  launch.ended.catch(() => undefined);
  return launch;
}
