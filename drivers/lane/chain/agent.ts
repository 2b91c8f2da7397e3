import type { Effect } from '../../platforms/babysitter/replies.ts';
import type { Run } from './run.ts';
import { check, type Tracer } from '../../core/tracer.ts';
import { CheckFailure } from '../../core/errors.ts';
import { iterate, pendingEffect, type Iteration } from './effects.ts';
import { Turn, type TurnOptions } from './turn.ts';

const MAX_ITERATIONS = 100;

/** Stage 3: runs agent sessions for a run's effects. */
export class Agent implements AsyncDisposable {
  readonly #turns: Turn[] = [];
  readonly #tracer: Tracer;

  constructor(tracer: Tracer) {
    this.#tracer = tracer;
  }

  /** What the agent itself said in each turn that it finished, in order. Tests compare with this, never with wording. */
  get answers(): string[] {
    return this.#turns.flatMap(({ receipts }) =>
      receipts
        .filter((receipt) => receipt.type === 'end')
        .slice(-1)
        .map(({ text }) => text),
    );
  }

  /** Starts a turn for the agent effect that the run waits on, for a test that steers it step by step. */
  async start(run: Run, options?: TurnOptions): Promise<Turn> {
    return this.#begin(run, await pendingEffect(run, 'agent'), options);
  }

  /** Iterate, run the agent, post: until the run has ended, or waits on something other than an agent. */
  async dispatch(run: Run, options?: TurnOptions): Promise<Iteration> {
    for (let round = 0; round < MAX_ITERATIONS; round++) {
      const iteration = await iterate(run);
      const tasks = iteration.pending.filter((effect) => effect.kind === 'agent');
      if (iteration.status !== 'waiting' || tasks.length === 0) return iteration;
      for (const effect of tasks) await (await this.#begin(run, effect, options)).finish();
    }
    return check(this.#tracer, 'dispatch.iterate', () =>
      Promise.reject(
        new CheckFailure(`The run still asks for agent turns after ${MAX_ITERATIONS} iterations.`),
      ),
    );
  }

  async #begin(run: Run, effect: Effect, options?: TurnOptions): Promise<Turn> {
    const turn = await Turn.start(run, effect, options);
    this.#turns.push(turn);
    return turn;
  }

  /** Ends the turns that a test left unfinished. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const turn of this.#turns) await turn[Symbol.asyncDispose]();
  }
}
