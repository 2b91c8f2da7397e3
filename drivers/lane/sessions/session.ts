import type { TurnReport } from '../../agents/acp/prompt.ts';
import { transcriptSchema, type Step, type TurnScript } from '../../agents/mock/transcript-schema.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { describeIssues } from '../../core/text.ts';
import { check, silentTracer, type Tracer } from '../../core/tracer.ts';
import { hasEnded } from '../../platforms/record.ts';
import { readRecord } from '../chain/record.ts';
import { toLocation, useCapability } from '../chain/steps.ts';
import type { Run, Target } from '../chain/target.ts';
import { lackMember, SessionTurn, type Via } from './session-turn.ts';

/** A platform may ask its agent to end in several ways, and wait after each. */
const PATIENCE = 3;

export interface PromptOptions extends Via {
  /** What the mock agent does in this turn, as in a transcript. A real harness follows the prompt. */
  steps?: Step[];
  /** For a platform without `approvals`, which must know beforehand whether to allow what the agent asks for. */
  allow?: boolean;
}

export function toScript({ config }: Target, steps?: Step[]): TurnScript | undefined {
  if (!steps || config.agent.transcript) return undefined;
  const { error } = transcriptSchema.safeParse({ schemaVersion: 1, turns: [{ steps }] });
  if (error) throw new UsageError(`The steps of a prompt are wrong: ${describeIssues(error)}.`);
  return { steps };
}

/** A conversation with an agent that the platform has started. The matchers take it as a run. */
export class Session implements Run {
  readonly id: string;
  readonly dir: string;
  /** @internal */
  readonly target: Target;
  /** In the order in which they were started. */
  readonly turns: SessionTurn[] = [];
  readonly #all: readonly Session[];

  /** @internal */
  constructor({ id, dir, target }: Run, all: readonly Session[]) {
    [this.id, this.dir, this.target, this.#all] = [id, dir, target, all];
  }

  /** Sends a prompt, for a test that steers the turn. Turns that run at once need different prompts. */
  start(text: string, options: PromptOptions = {}): Promise<SessionTurn> {
    return this.begin(text, options, this.target.sandbox.tracer);
  }

  /** @internal */
  async begin(text: string, { steps, allow, via }: PromptOptions, tracer: Tracer): Promise<SessionTurn> {
    const turns = await useCapability(this.target, 'turns');
    const exchange = (await this.target.switchboard()).expect(text, toScript(this.target, steps));
    await via?.();
    const send = async (): Promise<TurnReport | undefined> =>
      via ? undefined : ((await turns.prompt(toLocation(this), text, { allow })) ?? undefined);
    const turn: SessionTurn = new SessionTurn({
      run: this,
      exchange,
      tracer,
      earlier: this.turns.filter(({ prompt }) => prompt === text).length,
      sending: send(),
      requireOwnAgent: () => this.#requireOwnAgent(turn),
    });
    this.turns.push(turn);
    return turn;
  }

  /** One whole turn. */
  async prompt(text: string, options?: PromptOptions): Promise<TurnReport> {
    return (await this.start(text, options)).finish();
  }

  /** The agent keeps its memory by session, so two conversations must not share one, and one must not change it unprovoked. */
  #requireOwnAgent(turn: SessionTurn): void {
    const find = (one?: SessionTurn): string | undefined => one?.exchange.origin?.session;
    const own = find(turn);
    if (own === undefined) return;
    if (this.#all.some((other) => other !== this && other.turns.some((one) => find(one) === own)))
      throw new CheckFailure('The prompts of two sessions went to one session of the agent.');
    const before = this.turns[this.turns.indexOf(turn) - 1];
    if (before?.report?.ok && before.exchange.origin?.agent.alive && find(before) !== own)
      throw new CheckFailure(
        'A further prompt went to a new session of the agent, which knows nothing of the earlier ones.',
      );
  }

  /** @internal A session that does not say that it has ended must answer. Says which it was, or throws. */
  async requireAnswerOrEnd(after: string): Promise<string> {
    const isOver = async (): Promise<boolean> => hasEnded((await readRecord(this)).state);
    if (await isOver()) return `the session has ended after ${after}`;
    const prompt = `Are you there, after turn ${this.turns.length} of ${this.id}?`;
    const turn = await this.begin(prompt, { steps: [{ type: 'say', text: 'Still here.' }] }, silentTracer);
    const failure = await turn.finish().then(
      (report) => (report.ok ? undefined : report.reason),
      (error: unknown) => {
        if (!(error instanceof CheckFailure)) throw error;
        return [error.problem.message, error.problem.seen].filter(Boolean).join('\n');
      },
    );
    if (failure === undefined) return `the session answers again after ${after}`;
    turn.unsure = true;
    if (await isOver()) return `the session has ended after ${after}`;
    throw new CheckFailure(`After ${after}, the session looks alive, but its next prompt gets no answer.`, {
      expected: 'an answer, or a session that has ended',
      seen: failure,
    });
  }

  /** Closes the session. Its record must say so, and an agent that serves no other session must end. */
  async close(): Promise<void> {
    const { sandbox, config } = this.target;
    const turns = await useCapability(this.target, 'turns');
    if (!turns.close) throw lackMember('close');
    const listAgents = (session: Session): unknown[] =>
      session.turns.map(({ exchange }) => exchange.origin?.agent);
    const shared = this.#all.filter((other) => other !== this).flatMap(listAgents);
    const requireClosed = async (): Promise<void> => {
      const { state } = await readRecord(this);
      if (!hasEnded(state)) throw new CheckFailure(`The record leaves a closed session ${state}.`);
      if (
        this.turns.some(({ exchange: { origin } }) => origin?.agent.alive && !shared.includes(origin.agent))
      )
        throw new CheckFailure('The agent is still running after its session was closed.');
    };
    for (const turn of this.turns) turn.unsure ||= !turn.report;
    await check(
      sandbox.tracer,
      'dispatch.close',
      async () => {
        await turns.close?.(toLocation(this));
        await pollUntilItHolds(
          { reason: 'the session to end', timeoutMs: PATIENCE * config.timeouts.stopMs, intervalMs: 250 },
          requireClosed,
        );
      },
      () => ({ note: 'the closed session has no agent' }),
    );
  }
}
