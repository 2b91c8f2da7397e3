// Sorts the receipts of the agents that a platform starts, so that each turn gets its own.
import type { Receipt } from './mock/control.ts';
import type { AgentProcess, Origin } from './mock/controller.ts';
import { matchPrompt, type Scripted } from './mock/scripts.ts';
import type { TurnScript } from './mock/transcript-schema.ts';

/** One turn as the agent saw it. */
export class Exchange implements Scripted {
  readonly prompt: string;
  readonly script?: TurnScript;
  readonly receipts: Receipt[] = [];
  /** Where the prompt arrived. */
  origin?: Origin;
  /** Whether the test has killed its agent. */
  killed = false;
  /** Whether the test has stopped the platform's server during the turn. */
  interrupted = false;
  /** Picks the receipts at which the agent waits for `release`. */
  holds = (receipt: Receipt): boolean => receipt.type === 'gate';
  #held?: { receipt: Receipt; pass: () => void };

  constructor(prompt: string, script?: TurnScript) {
    [this.prompt, this.script] = [prompt, script];
  }

  /** The receipt at which the agent waits. */
  get held(): Receipt | undefined {
    return this.#held?.receipt;
  }

  find<Type extends Receipt['type']>(type: Type): Extract<Receipt, { type: Type }> | undefined {
    return this.receipts.find(
      (receipt): receipt is Extract<Receipt, { type: Type }> => receipt.type === type,
    );
  }

  /** Resolves when the agent may go on. */
  async take(receipt: Receipt): Promise<void> {
    this.receipts.push(receipt);
    if (!this.#held && this.holds(receipt))
      await new Promise<void>((pass) => (this.#held = { receipt, pass }));
  }

  release(): void {
    // The agent tells of the end before it answers, and a dead one never will.
    if (this.held?.type === 'end' && (this.killed || !this.origin?.agent.alive)) this.receipts.pop();
    this.#held?.pass();
    this.#held = undefined;
  }

  /** Lets the agent run to the end of its turn. */
  letGo(): void {
    this.holds = () => false;
    this.release();
  }

  kill(): void {
    if (!this.origin) throw new Error('The agent has not got this prompt yet.');
    this.killed = true;
    this.origin.agent.kill();
  }
}

export class Switchboard {
  readonly #exchanges: Exchange[] = [];
  /** The latest exchange of each agent, by its session. */
  readonly #current = new Map<AgentProcess, Map<string | undefined, Exchange>>();
  /** What an agent had to complain of before its first prompt. */
  readonly #early = new Map<AgentProcess, Receipt[]>();
  readonly #publish: (all: readonly Scripted[]) => void;

  constructor(publish: (all: readonly Scripted[]) => void) {
    this.#publish = publish;
    publish([]);
  }

  /** Announces a prompt, before it is sent. */
  expect(prompt: string, script?: TurnScript): Exchange {
    const exchange = new Exchange(prompt, script);
    this.#exchanges.push(exchange);
    this.#publish(this.#exchanges);
    return exchange;
  }

  async route(receipt: Receipt, origin: Origin): Promise<void> {
    const { agent, session } = origin;
    const current = this.#current.get(agent) ?? new Map<string | undefined, Exchange>();
    this.#current.set(agent, current);
    // A prompt that nobody announced counts against the latest one, which the platform must have changed.
    const begun =
      receipt.type === 'prompt' && (matchPrompt(this.#exchanges, receipt.text) ?? this.#exchanges.at(-1));
    if (begun) {
      begun.origin = origin;
      begun.receipts.push(...(this.#early.get(agent)?.splice(0) ?? []));
      current.set(session, begun).set(undefined, begun);
    }
    const exchange = current.get(session);
    if (exchange) await exchange.take(receipt);
    else if (receipt.type === 'violation')
      this.#early.set(agent, [...(this.#early.get(agent) ?? []), receipt]);
  }
}
