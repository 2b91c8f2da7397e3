// Holds one generated conversation with a platform, under the checks of the standard suites.
import type { CheckId } from '../../core/checks.ts';
import { CheckFailure } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { check, silentTracer, type CheckResult } from '../../core/tracer.ts';
import type { Invariant } from '../../explore/case.ts';
import type { Installation } from '../../install/installation.ts';
import { hasEnded } from '../../platforms/record.ts';
import { clearSandbox } from '../../teardown/teardown.ts';
import { readRecord, readValidRecord } from '../chain/record.ts';
import { Target } from '../chain/target.ts';
import { requireConversation } from '../sessions/conversation.ts';
import type { SessionTurn } from '../sessions/session-turn.ts';
import type { Session } from '../sessions/session.ts';
import { Sessions } from '../sessions/sessions.ts';
import type { Lane } from '../shared-install.ts';
import { toSteps, type Conversation, type Kill, type PlannedTurn } from './case.ts';

export interface Breach {
  invariant: Invariant;
  /** A sentence, which is the same for every case with this defect. */
  what: string;
  expected: string;
  seen: string;
}

export function describeBreach({ kill }: Conversation, { what }: Breach): string {
  if (kill && what.startsWith('After ')) return what;
  return `${kill ? `When the ${kill.whom} is killed` : 'In a conversation'}, ${what.charAt(0).toLowerCase()}${what.slice(1)}`;
}

const INVARIANTS: Partial<Record<CheckId, Invariant>> = {
  'dispatch.agent': 'output',
  'dispatch.permission': 'asked',
  'dispatch.cancel': 'ending',
  'dispatch.close': 'ending',
  'journal.valid': 'journal',
  'journal.conversation': 'journal',
  'journal.restart': 'durable',
};

function requireRecord(session: Session): Promise<unknown> {
  const { sandbox, config } = session.target;
  const wait = { reason: 'the record', timeoutMs: config.timeouts.uiMs, intervalMs: 250 };
  return check(sandbox.tracer, 'journal.conversation', () =>
    pollUntilItHolds(wait, async () => requireConversation(await readValidRecord(session), session.turns)),
  );
}

async function finishTurn(turn: SessionTurn, { asks, ends }: PlannedTurn): Promise<void> {
  turn.release();
  if (asks === 'cancel') await turn.asked();
  else if (asks) await turn.decide(asks === 'allow');
  await (asks === 'cancel' || ends === 'cancel' ? turn.cancel() : turn.finish());
}

async function killIn(
  sessions: Sessions,
  turn: SessionTurn,
  { asks }: PlannedTurn,
  { whom, at }: Kill,
): Promise<void> {
  const isDecided = asks !== undefined && (at === 'call' || at === 'end');
  if (isDecided) await turn.decide(asks === 'allow');
  await turn.until(`came to its "${at}" receipt`, () => turn.exchange.held);
  if (whom === 'agent') turn.kill();
  else await sessions.restart('kill');
  await turn.finish();
}

async function converse(sessions: Sessions, { turns, kill }: Conversation, closes: boolean): Promise<void> {
  const open = new Map<number, Session>();
  /** Each stands in mid-answer until its session gets another prompt, so the turns of two sessions overlap. */
  const unfinished = new Map<number, () => Promise<void>>();
  const finish = async (...names: number[]): Promise<void> => {
    for (const name of names) {
      await unfinished.get(name)?.();
      unfinished.delete(name);
    }
  };
  for (const [index, planned] of turns.entries()) {
    const killed = index === turns.length - 1 ? kill : undefined;
    await finish(...(killed ? unfinished.keys() : [planned.session]));
    const session = open.get(planned.session) ?? (await sessions.open());
    open.set(planned.session, session);
    // A platform may end a session over an error of its agent.
    if (session.turns.at(-1)?.report?.ok === false && hasEnded((await readRecord(session)).state)) continue;
    // An agent that outlives its server must be able to end the turn with no further help.
    const script =
      killed && ['prompt', 'gate'].includes(killed.at)
        ? { ...planned, asks: undefined, ends: undefined }
        : planned;
    const turn = await session.start(`Turn ${index + 1} of ${session.id}.`, {
      steps: toSteps(script, index),
      allow: planned.asks === 'allow',
    });
    if (killed) {
      turn.exchange.holds = ({ type }) => type === killed.at;
      await killIn(sessions, turn, planned, killed);
      await requireRecord(session);
      await check(session.target.sandbox.tracer, 'dispatch.failure', () =>
        session.requireAnswerOrEnd(`a kill of the ${killed.whom}`),
      );
    } else {
      await turn.reached('mid-turn');
      unfinished.set(planned.session, () => finishTurn(turn, planned));
    }
  }
  await finish(...unfinished.keys());
  for (const session of open.values()) {
    await requireRecord(session);
    if (closes && !hasEnded((await readRecord(session)).state)) await session.close();
  }
}

/** A running platform, which is kept from one conversation to the next for as long as nothing goes wrong on it. */
export class Host implements AsyncDisposable {
  readonly #lane: Lane;
  readonly #installation: Installation;
  #running?: { target: Target; sessions: Sessions };
  #failed?: CheckResult;

  constructor(lane: Lane, installation: Installation) {
    [this.#lane, this.#installation] = [lane, installation];
  }

  async #open(): Promise<{ target: Target; sessions: Sessions }> {
    const record = (result: CheckResult): void => void (this.#failed ??= result.problem && result);
    const target = await Target.open(this.#lane, this.#installation, { ...silentTracer, record });
    return { target, sessions: new Sessions(target) };
  }

  /** Gives the invariant that the conversation breaks, if any. */
  async hold(conversation: Conversation): Promise<Breach | undefined> {
    const { sessions } = (this.#running ??= await this.#open());
    this.#failed = undefined;
    try {
      await converse(sessions, conversation, !this.#lane.config.notApplicable['dispatch.close']);
      return undefined;
    } catch (error) {
      const id = (this.#failed as CheckResult | undefined)?.id;
      await this[Symbol.asyncDispose]();
      if (!(error instanceof CheckFailure)) throw error;
      const { message, expected = 'that it holds', seen = message } = error.problem;
      const invariant = message.includes('still open') ? undefined : id && INVARIANTS[id];
      return { invariant: invariant ?? 'progress', what: message, expected, seen };
    }
  }

  /** What a platform leaves behind is for `run` to judge. */
  async [Symbol.asyncDispose](): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (!running) return;
    for (const part of [running.sessions, running.target])
      await part[Symbol.asyncDispose]().catch(() => undefined);
    await clearSandbox(running.target.sandbox, { stopMs: this.#lane.config.timeouts.stopMs, settleMs: 0 });
  }
}
