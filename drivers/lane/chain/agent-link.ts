import { FrameLog } from '../../agents/acp/frame-log.ts';
import { harnessFailure } from '../../agents/harnesses/classify.ts';
import { Controller } from '../../agents/mock/controller.ts';
import { SCRIPTS_FLAG } from '../../agents/mock/scripts.ts';
import { openAgentSource } from '../../agents/source.ts';
import type { LaneConfig } from '../../config/schema.ts';
import type { CheckFailure } from '../../core/errors.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import type { AgentCommand } from '../../platforms/driver.ts';

/** The lane's agent, ready to be started, and the socket on which it tells the test what it gets and says. */
export interface AgentLink extends AsyncDisposable {
  controller: Controller;
  /** For the platform to start. It also logs the agent's frames. */
  command: AgentCommand;
  /** The same, for a plugin's installer, whose calls are no turns. */
  unwatched: AgentCommand;
  /** For the framework's own client, which sees the frames anyway. */
  plainArgv: Argv;
  /** The mock fails when its transcript says so. A real harness must fail only when the test kills it. */
  harnessFailure(): CheckFailure | undefined;
}

export async function openAgentLink(
  target: { config: LaneConfig; sandbox: Sandbox },
  transcript?: string,
  scripts?: string,
): Promise<AgentLink> {
  const { harness } = target.config.agent;
  const source = await openAgentSource(target, transcript);
  const controller = await Controller.listen();
  const frames = new FrameLog(target.sandbox);
  const plainArgv: Argv = [
    ...source.command(controller.port),
    ...(scripts && !harness ? [SCRIPTS_FLAG, scripts] : []),
  ];
  const argv = frames.around(plainArgv);
  const command = {
    argv,
    path: (await target.sandbox.shim('acp-agent', argv)).file,
    real: harness !== undefined,
    native: harness && source.native && { id: harness.id, ...source.native },
  };
  return {
    controller,
    plainArgv,
    command,
    unwatched: { ...command, argv: source.command(0) },
    harnessFailure: () =>
      harness && !controller.killed ? harnessFailure(harness.title, controller.receipts) : undefined,
    async [Symbol.asyncDispose]() {
      await frames[Symbol.asyncDispose]();
      controller[Symbol.dispose]();
      await source[Symbol.asyncDispose]();
    },
  };
}
