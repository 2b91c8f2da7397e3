import { z } from 'zod';
import { check } from '../checks/tracer.ts';
import { Controller } from '../mock-agent/controller.ts';
import { readTranscript, transcriptFile } from '../mock-agent/transcript.ts';
import type { Effect } from '../run/replies.ts';
import { readRunFile } from '../run/run-file.ts';
import type { Run } from '../run/run.ts';
import type { Argv } from '../sandbox/child.ts';
import { attachOutcome, commandFailure, stepTitle, type CommandResult } from '../sandbox/command.ts';
import { CheckFailure } from '../support/errors.ts';
import { compiledFile } from '../support/own-files.ts';
import { within } from '../support/poll.ts';
import { duration, excerpt } from '../support/text.ts';
import { post } from './effects.ts';
import type { Launch, TurnReport } from './route.ts';
import { launchViaAcp } from './via-acp.ts';
import { launchViaHarness } from './via-harness.ts';
import { contradiction } from './contradiction.ts';

export interface TurnOptions {
  /** The name of a shipped transcript, or the path of a file. The default is a short greeting. */
  transcript?: string;
}

const taskSchema = z.object({
  agent: z.object({
    prompt: z.union([z.string(), z.object({ task: z.string() }).transform(({ task }) => task)]),
  }),
});

interface TurnParts {
  run: Run;
  effect: Effect;
  prompt: string;
  controller: Controller;
  launch: Launch;
}

/** One agent session for one effect. The agent waits at each gate of its transcript until `finish`. */
export class Turn implements AsyncDisposable {
  readonly #parts: TurnParts;

  private constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  static async start(run: Run, effect: Effect, { transcript }: TurnOptions = {}): Promise<Turn> {
    const { target } = run;
    const file = await transcriptFile(transcript);
    // Read here too: behind a harness CLI, a bad transcript would pass for a crashed agent.
    await readTranscript(file);
    const controller = await Controller.listen();
    const main = compiledFile('drivers/mock-agent/main.js');
    const agent: Argv = [process.execPath, main, String(controller.port), file ?? '-'];
    try {
      const prompt = (await readRunFile(run.dir, effect.taskDefRef, taskSchema)).agent.prompt;
      const { via, harness } = target.platform.dispatch;
      const launch = await (via === 'harness-cli' && harness
        ? launchViaHarness(target, harness, agent, prompt)
        : launchViaAcp(target, agent, prompt));
      return new Turn({ run, effect, prompt, controller, launch });
    } catch (error) {
      controller.close();
      return check(target.sandbox.tracer, 'dispatch.agent', () => Promise.reject(error as Error));
    }
  }

  /** Waits until the agent stands at a gate. */
  reached(gate: string): Promise<void> {
    const { run, controller, launch } = this.#parts;
    const { sandbox, platform } = run.target;
    return check(sandbox.tracer, 'dispatch.agent', async (attach) => {
      const wait = {
        reason: `the agent to reach the gate "${gate}"`,
        timeoutMs: platform.timeouts.agentTurnMs,
      };
      const ended = await within(wait, Promise.race([controller.reached(gate), launch.child.exited]));
      if (ended)
        throw commandFailure(
          `The turn ended before the agent reached the gate "${gate}".`,
          await attachOutcome(launch.child, attach),
        );
    });
  }

  /** Kills the agent with SIGKILL at the gate where it stands. */
  kill(): void {
    this.#parts.controller.kill();
  }

  /** Lets the turn run to its end, and posts what came of it: the agent's text, or an error. */
  async finish(): Promise<TurnReport> {
    const { run, effect, controller } = this.#parts;
    const { via } = run.target.platform.dispatch;
    controller.openGates();
    const report = await check(
      run.target.sandbox.tracer,
      'dispatch.agent',
      () => this.#judge(),
      (told) => ({
        note: `via ${via}: ${told.ok ? `the agent said ${excerpt(told.text, 40)}` : 'the failed turn was reported'}`,
        facts: { via, agent: 'mock' },
      }),
    );
    await post(
      run,
      effect,
      report.ok
        ? { status: 'ok', value: { text: report.text } }
        : { status: 'error', error: { name: 'AgentError', message: report.reason } },
    );
    return report;
  }

  async #judge(): Promise<TurnReport> {
    const { run, prompt, controller, launch } = this.#parts;
    const { sandbox, platform } = run.target;
    const { agentTurnMs } = platform.timeouts;
    const result = await sandbox.tracer.step(
      stepTitle(launch.argv),
      async (attach): Promise<CommandResult> => {
        const ended = await launch.child.exitsWithin(agentTurnMs);
        await attach(
          'agent receipts',
          controller.receipts.map((receipt) => JSON.stringify(receipt)).join('\n'),
        );
        await launch.child.kill();
        const outcome = await attachOutcome(launch.child, attach);
        if (!ended)
          throw commandFailure(
            `The agent's turn through ${launch.by} did not end within ${duration(agentTurnMs)}.`,
            outcome,
          );
        return outcome;
      },
    );
    const report = await launch.report(result);
    const problem = contradiction(launch.by, prompt, controller.receipts, report);
    if (problem) throw new CheckFailure(problem.message, { ...problem, command: result.commandLine });
    return report;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#parts.launch.child.kill();
    this.#parts.controller.close();
  }
}
