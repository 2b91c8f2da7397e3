import { z } from 'zod';
import { FrameLog } from '../../agents/acp/frame-log.ts';
import { check } from '../../core/tracer.ts';
import { harnessFailure } from '../../agents/harnesses/classify.ts';
import type { Receipt } from '../../agents/mock/control.ts';
import { Controller } from '../../agents/mock/controller.ts';
import type { Effect } from '../../platforms/babysitter/replies.ts';
import { readRunFile } from '../../platforms/babysitter/run-file.ts';
import type { Run } from './run.ts';
import { attachOutcome, commandFailure, stepTitle, type CommandResult } from '../../core/sandbox/command.ts';
import { CheckFailure } from '../../core/errors.ts';
import { within } from '../../core/poll.ts';
import { duration, excerpt } from '../../core/text.ts';
import { contradiction } from './contradiction.ts';
import { post } from './effects.ts';
import type { TurnReport } from '../../agents/acp/prompt.ts';
import type { Launch } from './route.ts';
import { openAgentSource, type AgentSource } from '../../agents/source.ts';
import { launchViaAcp } from './via-acp.ts';
import { launchViaHarness } from '../../platforms/babysitter/harness-cli.ts';

export interface TurnOptions {
  /** What the mock agent plays: the name of a shipped transcript, or a path. A real harness follows the prompt. */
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
  source: AgentSource;
  controller: Controller;
  launch: Launch;
  frames: FrameLog;
}

/** One agent session for one effect. The agent waits at each gate until it is released, killed or told to finish. */
export class Turn implements AsyncDisposable {
  readonly #parts: TurnParts;

  private constructor(parts: TurnParts) {
    this.#parts = parts;
  }

  static async start(run: Run, effect: Effect, { transcript }: TurnOptions = {}): Promise<Turn> {
    const { target } = run;
    const source = await openAgentSource(target, transcript);
    const controller = await Controller.listen();
    const agent = source.command(controller.port);
    const frames = new FrameLog(target.sandbox);
    try {
      const prompt = (await readRunFile(run.dir, effect.taskDefRef, taskSchema)).agent.prompt;
      const { via, harness } = target.config.dispatch;
      const launch = await (via === 'harness-cli' && harness
        ? launchViaHarness(target, harness, frames.around(agent), prompt)
        : launchViaAcp(target, agent, prompt));
      return new Turn({ run, effect, prompt, source, controller, launch, frames });
    } catch (error) {
      controller[Symbol.dispose]();
      await source[Symbol.asyncDispose]();
      return check(target.sandbox.tracer, 'dispatch.agent', () => Promise.reject(error as Error));
    }
  }

  /** What the agent has told the test so far, past whatever stands between them. */
  get receipts(): readonly Receipt[] {
    return this.#parts.controller.receipts;
  }

  /** Waits until the agent stands at a gate. */
  async reached(gate: string): Promise<void> {
    await this.#await(`reached the gate "${gate}"`, this.#parts.controller.reached(gate));
  }

  /** Waits for the agent's first receipt of a type. It is not let past a gate meanwhile. */
  received<Type extends Receipt['type']>(type: Type): Promise<Extract<Receipt, { type: Type }>> {
    return this.#await(`gave a "${type}" receipt`, this.#parts.controller.received(type));
  }

  #await<T>(what: string, event: Promise<T>): Promise<T> {
    const { run, launch } = this.#parts;
    const { sandbox, config } = run.target;
    return check(sandbox.tracer, 'dispatch.agent', async (attach) => {
      const wait = { reason: `word that the agent ${what}`, timeoutMs: config.timeouts.agentTurnMs };
      const first = await within(
        wait,
        Promise.race([event.then((value) => ({ value })), launch.child.exited]),
      );
      if ('value' in first) return first.value;
      const outcome = await attachOutcome(launch.child, attach);
      throw this.#harnessFailure() ?? commandFailure(`The turn ended before the agent ${what}.`, outcome);
    });
  }

  /** Lets the agent go on from the gate where it stands. */
  release(): void {
    this.#parts.controller.release();
  }

  /** Kills the agent with SIGKILL at the gate where it stands. */
  kill(): void {
    this.#parts.controller.kill();
  }

  /** Lets the turn run to its end, and posts what came of it: the agent's text, or an error. */
  async finish(): Promise<TurnReport> {
    const { run, effect, controller } = this.#parts;
    const { dispatch, agent } = run.target.config;
    controller.openGates();
    const report = await check(
      run.target.sandbox.tracer,
      'dispatch.agent',
      () => this.#judge(),
      (told) => ({
        note: `via ${dispatch.via}: ${told.ok ? `${agent.harness?.title ?? 'the agent'} said ${excerpt(told.text, 40)}` : 'the failed turn was reported'}`,
        facts: { via: dispatch.via, agent: agent.harness?.id ?? 'mock' },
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

  /** The mock fails when its transcript says so. A real harness must fail only when the test kills it. */
  #harnessFailure(): CheckFailure | undefined {
    const { run, controller } = this.#parts;
    const { harness } = run.target.config.agent;
    return harness && !controller.killed ? harnessFailure(harness.title, controller.receipts) : undefined;
  }

  async #judge(): Promise<TurnReport> {
    const { run, prompt, controller, launch } = this.#parts;
    const { tracer } = run.target.sandbox;
    const result = await tracer.step(stepTitle(launch.argv), async (attach): Promise<CommandResult> => {
      const ended = await launch.child.exitsWithin(launch.limitMs);
      await attach(
        'agent receipts',
        controller.receipts.map((receipt) => JSON.stringify(receipt)).join('\n'),
      );
      await launch.child.kill();
      const outcome = await attachOutcome(launch.child, attach);
      const failure = this.#harnessFailure();
      if (failure) throw failure;
      if (ended) return outcome;
      throw commandFailure(
        `The agent's turn through ${launch.by} did not end within ${duration(launch.limitMs)}.`,
        outcome,
      );
    });
    const report = await launch.report(result);
    if (!report.ok)
      await tracer.step('The turn failed', (attach) =>
        attach('why', [report.reason, report.details].join('\n')),
      );
    const problem = contradiction(launch.by, prompt, controller.receipts, report);
    if (problem) throw new CheckFailure(problem.message, { ...problem, command: result.commandLine });
    return report;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const { launch, controller, source, frames } = this.#parts;
    await launch.child.kill();
    await frames[Symbol.asyncDispose]();
    controller[Symbol.dispose]();
    await source[Symbol.asyncDispose]();
  }
}
