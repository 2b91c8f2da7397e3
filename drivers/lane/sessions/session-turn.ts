import type { TurnReport } from '../../agents/acp/prompt.ts';
import { harnessFailure } from '../../agents/harnesses/classify.ts';
import type { Receipt } from '../../agents/mock/control.ts';
import type { Exchange } from '../../agents/switchboard.ts';
import type { CheckId } from '../../core/checks.ts';
import { CheckFailure, FinalFailure, UsageError } from '../../core/errors.ts';
import { pollUntilItHolds } from '../../core/poll.ts';
import { duration, excerpt } from '../../core/text.ts';
import { check, type Tracer } from '../../core/tracer.ts';
import { readDecision, type RecordedTask } from '../../platforms/record.ts';
import { contradiction } from '../chain/contradiction.ts';
import { readRecord } from '../chain/record.ts';
import { toLocation, useCapability } from '../chain/steps.ts';
import type { Run } from '../chain/target.ts';
import { listTurns, toReport, type Spoken } from './conversation.ts';

/** Does in a page what the turn would else do by the platform's API. */
export interface Via {
  via?: () => Promise<unknown>;
}

export interface TurnParts {
  run: Run;
  exchange: Exchange;
  tracer: Tracer;
  /** How many turns with the same prompt the record held before. */
  earlier: number;
  /** Gives the platform's report, or nothing once the platform has taken the prompt. */
  sending: Promise<TurnReport | undefined>;
  /** Throws if the prompt has come to the wrong agent. */
  requireOwnAgent(): void;
}

/** One prompt of a session, and what follows it. The agent waits at each gate until it is released or told to finish. */
export class SessionTurn implements Spoken {
  /** @internal */
  readonly exchange: Exchange;
  /** What the platform says of the turn, once `finish` has held that against the agent's receipts. */
  report?: TurnReport;
  /** @internal */
  unsure?: boolean;
  readonly #parts: TurnParts;
  #sent?: { report?: TurnReport; error?: unknown };
  #decisions = 0;

  /** @internal */
  constructor(parts: TurnParts) {
    [this.#parts, this.exchange] = [parts, parts.exchange];
    parts.sending.then(
      (report) => (this.#sent = { report }),
      (error: unknown) => (this.#sent = { error }),
    );
  }

  /** The text that was sent. */
  get prompt(): string {
    return this.exchange.prompt;
  }

  /** What the agent has told the test about this turn, past the platform. */
  get receipts(): readonly Receipt[] {
    return this.exchange.receipts;
  }

  /** @internal */
  get heard(): number {
    return this.receipts.filter(({ type }) => type === 'prompt').length;
  }

  /** @internal The turn as the record has it now. */
  async readTask(): Promise<RecordedTask | undefined> {
    const { run, earlier } = this.#parts;
    return listTurns(await readRecord(run)).filter(({ prompt }) => prompt === this.prompt)[earlier];
  }

  async #readReport(): Promise<TurnReport | undefined> {
    if (!this.#sent) return undefined;
    const { report, error } = this.#sent;
    if (error instanceof CheckFailure) throw new FinalFailure(error.problem.message, error.problem);
    if (error instanceof Error) throw error;
    return report ?? toReport(await this.readTask());
  }

  /** Looks until `look` throws no more. A turn of the agent has its own limit, and all else has that of the UI. */
  #await<T>(id: CheckId, limit: 'agentTurnMs' | 'uiMs', look: () => Promise<T> | T): Promise<T> {
    const { run, tracer } = this.#parts;
    const wait = { reason: id, timeoutMs: run.target.config.timeouts[limit], intervalMs: 250 };
    return check(tracer, id, () => pollUntilItHolds(wait, async () => look()));
  }

  #requireWorkingHarness(): void {
    const { harness } = this.#parts.run.target.config.agent;
    const failure = harness && !this.exchange.killed && harnessFailure(harness.title, this.receipts);
    if (failure) throw new FinalFailure(failure.problem.message, failure.problem);
  }

  /** @internal Waits for something that the agent does within the turn. */
  until(what: string, isSo: () => unknown): Promise<void> {
    return this.#await('dispatch.agent', 'agentTurnMs', async () => {
      const report = isSo() ? undefined : await this.#readReport();
      if (isSo()) return;
      this.#requireWorkingHarness();
      if (!report) throw new CheckFailure(`The agent never ${what}.`);
      throw new FinalFailure(`The turn ended before the agent ${what}.`, {
        seen: report.ok ? `success, with ${excerpt(report.text)}` : report.reason,
      });
    });
  }

  /** Lets the agent pass the gates before this one, and holds it there. */
  reached(gate: string): Promise<void> {
    return this.until(`reached the gate "${gate}"`, () => {
      const { held } = this.exchange;
      if (held?.type === 'gate' && held.name === gate) return true;
      this.exchange.release();
      return false;
    });
  }

  /** Waits for the agent's first receipt of a type. */
  received(type: Receipt['type']): Promise<void> {
    return this.until(`gave a "${type}" receipt`, () => this.exchange.find(type));
  }

  /** Lets the agent go on from the gate where it stands. */
  release(): void {
    this.exchange.release();
  }

  /** Kills the agent with SIGKILL. */
  kill(): void {
    this.exchange.kill();
  }

  #listOutcomes(): string[] {
    return this.receipts.flatMap((one) =>
      one.type === 'call' && one.step === 'permission' ? one.outcome : [],
    );
  }

  async #readApprovals(): Promise<RecordedTask[]> {
    return ((await readRecord(this.#parts.run)).tasks ?? []).filter(({ kind }) => kind === 'approval');
  }

  /** Waits until the record has the agent's request for a permission, which nobody may have answered yet. */
  async asked(): Promise<RecordedTask> {
    await this.received('prompt');
    return this.#await('dispatch.permission', 'uiMs', async () => {
      const pending = (await this.#readApprovals()).find(({ status }) => status === 'requested');
      const outcome = this.#listOutcomes()[this.#decisions];
      if (outcome !== undefined)
        throw new FinalFailure(`The agent got the answer "${outcome}" to a request that nobody had decided.`);
      if (pending) return pending;
      throw new CheckFailure("The agent's request for a permission is not in the record.");
    });
  }

  /**
   * Decides the agent's next request, and makes sure that the agent gets the option "allow" or "reject".
   * A platform without `approvals` has been given the decision with the prompt.
   */
  async decide(approved: boolean, { via }: Via = {}): Promise<void> {
    const { run, tracer } = this.#parts;
    const { approvals } = await run.target.platform();
    await this.received('prompt');
    const task = approvals && (await this.asked());
    const verb = approved ? 'approve' : 'reject';
    if (via) await via();
    else if (approvals && !approvals[verb]) throw new UsageError('The driver has no approvals.reject.');
    else if (task)
      await check(tracer, 'dispatch.permission', () => approvals[verb]?.(toLocation(run), task.id));
    const [wanted, index] = [approved ? 'allow' : 'reject', this.#decisions++];
    await this.#await('dispatch.permission', 'uiMs', async () => {
      const outcome = this.#listOutcomes()[index];
      if (outcome === undefined) throw new CheckFailure(`The decision "${wanted}" never reached the agent.`);
      if (outcome !== wanted)
        throw new FinalFailure(`The agent got "${outcome}" where "${wanted}" was decided.`);
      const stored = (await this.#readApprovals()).find(({ id }) => id === task?.id);
      if (task && (!stored || readDecision(stored) !== approved))
        throw new CheckFailure(`The record does not hold the decision "${wanted}".`, {
          seen: JSON.stringify(stored),
        });
    });
  }

  /** Cancels the turn. The agent must be told, and the record must have the turn as cancelled, with no request left open. */
  async cancel({ via }: Via = {}): Promise<void> {
    const { run, tracer } = this.#parts;
    const turns = await useCapability(run.target, 'turns');
    if (via) await via();
    else if (turns.cancel) await check(tracer, 'dispatch.cancel', () => turns.cancel?.(toLocation(run)));
    else throw lackMember('cancel');
    await this.#await('dispatch.cancel', 'uiMs', async () => {
      if (!this.exchange.find('cancel')) throw new CheckFailure('The cancel never reached the agent.');
      this.exchange.letGo();
      if (!this.exchange.find('end'))
        throw new CheckFailure('After a cancel, the platform leaves the agent waiting for an answer.');
      if (this.#listOutcomes().slice(this.#decisions).includes('allow'))
        throw new FinalFailure('A cancel allowed what the agent had asked for.');
      const status = (await this.readTask())?.status ?? 'absent';
      if (status !== 'cancelled') throw new CheckFailure(`The record has a cancelled turn as ${status}.`);
      if ((await this.#readApprovals()).some((task) => task.status === 'requested'))
        throw new CheckFailure('The request of a cancelled turn is still pending.');
    });
    await this.finish();
  }

  /** Lets the turn run to its end, and holds what the platform says of it against the agent's receipts. */
  async finish(): Promise<TurnReport> {
    const { run, tracer } = this.#parts;
    const { agent, timeouts } = run.target.config;
    this.exchange.letGo();
    const awaitEnd = async (): Promise<TurnReport> => {
      const report = await this.#readReport();
      this.#requireWorkingHarness();
      if (report) return report;
      const agentIs = !this.heard
        ? 'never got the prompt'
        : this.exchange.find('end')
          ? 'has ended it'
          : this.exchange.origin?.agent.alive
            ? 'is still there'
            : 'has died';
      throw new CheckFailure(
        `The turn is still open after ${duration(timeouts.agentTurnMs)}, and the agent ${agentIs}.`,
      );
    };
    return check(
      tracer,
      'dispatch.agent',
      async (attach) => {
        const wait = { reason: 'the turn to end', timeoutMs: timeouts.agentTurnMs, intervalMs: 250 };
        const report = await pollUntilItHolds(wait, awaitEnd).finally(() =>
          attach('agent receipts', this.receipts.map((receipt) => JSON.stringify(receipt)).join('\n')),
        );
        const isExcused = this.exchange.interrupted && !report.ok && report.reason.trim() !== '';
        const problem = !isExcused && contradiction('the platform', this.prompt, this.receipts, report);
        if (problem) throw new CheckFailure(problem.message, problem);
        this.#parts.requireOwnAgent();
        return (this.report = report);
      },
      (told) => ({
        note: told.ok
          ? `${agent.harness?.title ?? 'the agent'} said ${excerpt(told.text, 40)}`
          : 'the failed turn was reported',
        facts: { via: 'driver', agent: agent.harness?.id ?? 'mock' },
      }),
    );
  }
}

export function lackMember(name: 'cancel' | 'close'): UsageError {
  return new UsageError(
    `The driver has no turns.${name}.`,
    `Add it, or give a reason for "dispatch.${name}" under notApplicable in the config.`,
  );
}
