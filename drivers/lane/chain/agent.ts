import type { TurnReport } from '../../agents/acp/prompt.ts';
import { CheckFailure, runAll, UsageError } from '../../core/errors.ts';
import { within } from '../../core/poll.ts';
import { excerpt } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { Task } from '../../platforms/record.ts';
import { contradiction } from './contradiction.ts';
import { toIteration, type Iteration } from './orchestrator.ts';
import { chooseTask, findPending, iterate, MAX_ITERATIONS, toLocation, useCapability } from './steps.ts';
import type { Run, Target } from './target.ts';
import { Turn, type TurnOptions } from './turn.ts';

/** Runs the lane's agent, which is the mock or a real harness, for the tasks of a run. */
export class Agent implements AsyncDisposable {
  readonly #target: Target;
  readonly #turns: Turn[] = [];
  /** The tasks that have a turn under way. */
  readonly #taken = new Set<string>();
  /** Turns are started one after another, so that two calls of `start` never choose the same task. */
  #starting: Promise<unknown> = Promise.resolve();

  constructor(target: Target) {
    this.#target = target;
  }

  /**
   * What the agent said in each turn that it finished, in order. Compare with this instead of fixed text, so that a
   * test also works with a real agent.
   */
  get answers(): string[] {
    return this.#target.turns.flatMap(
      ({ receipts }) => receipts.findLast((receipt) => receipt.type === 'end')?.text ?? [],
    );
  }

  /**
   * Starts a turn that the test steers step by step. It takes the given task, or else the first agent task that has no
   * turn yet. A run that waits on nothing is iterated first.
   * @example const turn = await agent.start(run, { transcript: 'greets' });
   */
  start(run: Run, { task, ...options }: TurnOptions & { task?: Task | string } = {}): Promise<Turn> {
    const started = this.#starting.then(async () => {
      await useCapability(run.target, 'steps', 'agent.start');
      const free = this.#free(run, await findPending(run, 'agent'));
      const wanted = task ?? free[0];
      if (wanted) return this.#begin(run, chooseTask(free, wanted), options);
      throw new UsageError(
        'agent.start: every agent task of the run has a turn already.',
        'Finish one first.',
      );
    });
    this.#starting = started.catch(() => undefined);
    return started;
  }

  /**
   * Iterates the run, runs the agent for each task and posts its result, until the run ends or waits on something
   * other than an agent.
   */
  async dispatch(run: Run, options?: TurnOptions): Promise<Iteration> {
    await useCapability(run.target, 'steps', 'agent.dispatch');
    for (let round = 0; round < MAX_ITERATIONS; round++) {
      const progress = await iterate(run);
      const tasks = this.#free(run, progress.tasks);
      if (progress.status !== 'waiting' || tasks.length === 0) return toIteration(progress);
      for (const task of tasks) await (await this.#begin(run, task, options)).finish();
    }
    return check(this.#target.sandbox.tracer, 'dispatch.iterate', () => {
      throw new CheckFailure(`The run still asks for agent turns after ${MAX_ITERATIONS} iterations.`);
    });
  }

  /**
   * Sends a prompt to a platform that starts the agent itself, and compares the platform's report with the agent's
   * receipts.
   */
  async prompt(run: Run, text: string): Promise<TurnReport> {
    const { target } = run;
    const turns = await useCapability(target, 'turns', 'agent.prompt');
    const link = await target.sharedAgent();
    const talk = async (): Promise<TurnReport> => {
      const earlier = link.controller.receipts.length;
      const wait = {
        reason: "the platform to end the agent's turn",
        timeoutMs: target.config.timeouts.agentTurnMs,
      };
      const report = await within(wait, Promise.resolve(turns.prompt(toLocation(run), text, {})));
      if (!report)
        throw new UsageError(
          'agent.prompt needs a driver whose turns.prompt gives a report.',
          'Use the fixture "sessions".',
        );
      const receipts = link.controller.receipts.slice(earlier);
      target.turns.push({ runId: run.id, receipts });
      const failure = link.harnessFailure();
      if (failure) throw failure;
      const problem = contradiction('the platform', text, receipts, report);
      if (problem) throw new CheckFailure(problem.message, problem);
      return report;
    };
    return check(target.sandbox.tracer, 'dispatch.agent', talk, (told) => ({
      note: told.ok ? `the agent said ${excerpt(told.text, 40)}` : 'the failed turn was reported',
      facts: { via: 'driver', agent: target.config.agent.harness?.id ?? 'mock' },
    }));
  }

  #free(run: Run, tasks: readonly Task[]): Task[] {
    return tasks.filter(({ id, kind }) => kind === 'agent' && !this.#taken.has(`${run.id} ${id}`));
  }

  async #begin(run: Run, task: Task, options?: TurnOptions): Promise<Turn> {
    const key = `${run.id} ${task.id}`;
    const turn = await Turn.start(run, task, options, () => this.#taken.delete(key));
    this.#taken.add(key);
    this.#turns.push(turn);
    this.#target.turns.push({ runId: run.id, receipts: turn.receipts });
    return turn;
  }

  /** Ends the turns that a test left unfinished. */
  [Symbol.asyncDispose](): Promise<void> {
    return runAll(...this.#turns.splice(0).map((turn) => () => turn[Symbol.asyncDispose]()));
  }
}
