import type { TurnReport } from '../../agents/acp/prompt.ts';
import { selectSecondDriver, whyNoSessions } from '../../config/sessions.ts';
import { CheckFailure, runAll, UsageError } from '../../core/errors.ts';
import { pollUntil, pollUntilItHolds } from '../../core/poll.ts';
import { count } from '../../core/text.ts';
import { check, silentTracer } from '../../core/tracer.ts';
import type { Stop } from '../../platforms/driver.ts';
import { contradiction } from '../chain/contradiction.ts';
import { findRewrite } from '../chain/history.ts';
import { Orchestrator } from '../chain/orchestrator.ts';
import { readRecord, traceEvents } from '../chain/record.ts';
import { toLocation, useCapability } from '../chain/steps.ts';
import { Target } from '../chain/target.ts';
import { listTurns } from './conversation.ts';
import { Session, toScript, type PromptOptions } from './session.ts';

/** The sessions of a platform that starts the agent itself, in one test. */
export class Sessions implements AsyncDisposable {
  /** @internal */
  readonly target: Target;
  readonly #all: Session[] = [];
  readonly #ownsTarget: boolean;

  /** @internal */
  constructor(target: Target) {
    const { config, installation, sandbox } = target;
    const why = whyNoSessions(config);
    if (why) throw new UsageError(`The lane has no sessions: ${why}.`, "Give the test needs('sessions').");
    const driver = selectSecondDriver(config);
    this.target = driver ? new Target({ config, installation, sandbox, driver }) : target;
    this.#ownsTarget = driver !== undefined;
  }

  /** @internal A platform whose servers do not start can create nothing. */
  async start(): Promise<void> {
    await this.target.platform().catch((error: unknown) =>
      check(this.target.sandbox.tracer, 'create.run', () => {
        throw error;
      }),
    );
  }

  async #create(): Promise<Session> {
    await this.start();
    const session = new Session(await new Orchestrator(this.target).createRun('session'), this.#all);
    this.#all.push(session);
    return session;
  }

  /** Opens a session, and waits until the platform says that it takes prompts. */
  async open(): Promise<Session> {
    const session = await this.#create();
    const { sandbox, config } = this.target;
    const turns = await useCapability(this.target, 'turns');
    const wait = { reason: 'the new session to take prompts', timeoutMs: config.timeouts.serviceStartMs };
    if (turns.isReady)
      await check(sandbox.tracer, 'create.run', () =>
        pollUntil(wait, () => turns.isReady?.(toLocation(session))),
      );
    return session;
  }

  /** Opens a session and prompts it in the same breath, as a script would. */
  async openAndPrompt(text: string, options: PromptOptions = {}): Promise<Session> {
    const session = await this.#create();
    const turn = await session.begin(text, options, silentTracer);
    await check(this.target.sandbox.tracer, 'create.ready', () =>
      turn.finish().catch((error: unknown) => {
        if (!(error instanceof CheckFailure)) throw error;
        throw new CheckFailure(
          'A session that was reported as created does not answer a prompt that is sent at once.',
          { seen: error.message },
        );
      }),
    );
    return session;
  }

  /** One turn outside any session, held against the agent's receipts. */
  async promptOnce(text: string, { steps }: Pick<PromptOptions, 'steps'> = {}): Promise<TurnReport> {
    await this.start();
    await useCapability(this.target, 'oneShot', 'sessions.promptOnce');
    const exchange = (await this.target.switchboard()).expect(text, toScript(this.target, steps));
    exchange.letGo();
    return check(this.target.sandbox.tracer, 'dispatch.one-shot', async () => {
      const report = (await (await this.target.platform()).oneShot?.(text)) as TurnReport;
      const problem = contradiction('the platform', text, exchange.receipts, report);
      if (problem) throw new CheckFailure(problem.message, problem);
      return report;
    });
  }

  /** Restarts the platform's server, or kills it and starts it again. Each record must still hold all that it held. */
  async restart(how: Stop = 'stop'): Promise<void> {
    const { sandbox, config } = this.target;
    await useCapability(this.target, 'restart', 'sessions.restart');
    const before = await Promise.all(
      this.#all.map(async (session) => ({ session, held: await readRecord(session) })),
    );
    for (const { exchange, report } of this.#all.flatMap(({ turns }) => turns))
      exchange.interrupted ||= !report;
    const requireWhole = async (): Promise<void> => {
      for (const { session, held } of before) {
        const record = await readRecord(session);
        const change = findRewrite(held, record);
        if (change)
          throw new CheckFailure(`After a restart, the history is not whole. ${change.message}`, {
            expected: change.expected,
            seen: change.seen,
          });
        if (listTurns(record).length < listTurns(held).length)
          throw new CheckFailure('After a restart, the history is not whole. A prompt is gone.');
      }
    };
    await check(
      sandbox.tracer,
      'journal.restart',
      async () => {
        await (await this.target.platform()).restart?.(how);
        await pollUntilItHolds(
          { reason: 'the history', timeoutMs: config.timeouts.uiMs, intervalMs: 250 },
          requireWhole,
        );
      },
      () => ({ note: `${count(before.length, 'session')} kept over a restart` }),
    );
  }

  /** Sends SIGTERM to the command of each server, the last first. Nothing that it started may be left. */
  async shutDown(): Promise<void> {
    await this.start();
    const { sandbox, servers } = this.target;
    await check(
      sandbox.tracer,
      'teardown.servers',
      () => servers.requireShutdown(),
      (note) => ({ note }),
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const { exchange } of this.#all.flatMap(({ turns }) => turns)) exchange.letGo();
    if (this.#ownsTarget)
      await runAll(
        () => traceEvents(this.target),
        () => this.target[Symbol.asyncDispose](),
      );
  }
}
