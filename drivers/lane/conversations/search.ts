// Tries generated conversations and the kills in them, and shrinks each new failure.
import { generateConversation, listKills, listSmaller, type Abilities, type Conversation } from './case.ts';
import type { Breach } from './hold.ts';

/** How often a failure is tried again before it is dismissed. */
export const TRIES = 3;

export type Hold = (conversation: Conversation) => Promise<Breach | undefined>;

export interface ConversationFinding {
  conversation: Conversation;
  breach: Breach;
  /** The cases that were put down to it. */
  cases: number;
  showed: [times: number, runs: number];
  isUnshrunk?: boolean;
}

export interface SearchPlan {
  seed: number;
  can: Abilities;
  plain: boolean;
  kills: boolean;
  cases?: number;
  shard?: { index: number; total: number };
  /** No case is started after this. */
  windDown: AbortSignal;
  /** Nothing is shrunk after this. */
  stop: AbortSignal;
  onFinding(finding: ConversationFinding): void;
  onCase(): void;
}

export class ConversationSearch {
  readonly findings: ConversationFinding[] = [];
  readonly tried = { plain: 0, kills: 0 };
  /** The kills that the sound conversations offer. */
  points = 0;
  /** Failures that did not show again. */
  dismissed = 0;
  readonly #plan: SearchPlan;
  readonly #kills: Conversation[] = [];
  readonly #seen = new Map<string, ConversationFinding>();
  #generated = 0;
  #started = 0;

  constructor(plan: SearchPlan) {
    this.#plan = plan;
  }

  /** Kills and new conversations take turns. */
  #next(): Conversation {
    const { seed, can, plain, shard = { index: 1, total: 1 } } = this.#plan;
    const kill = (!plain || this.#started % 2 === 1) && this.#kills.shift();
    return kill || generateConversation(seed, this.#generated++ * shard.total + shard.index, can);
  }

  /** Several of these may run at once, each with a platform of its own. */
  async work(hold: Hold): Promise<void> {
    const plan = this.#plan;
    while (!plan.windDown.aborted && this.#started < (plan.cases ?? Infinity)) {
      const conversation = this.#next();
      this.#started++;
      const breach = await hold(conversation);
      if (plan.stop.aborted) return;
      this.tried[conversation.kill ? 'kills' : 'plain']++;
      if (breach) await this.#investigate(hold, conversation, breach);
      else if (plan.kills && !conversation.kill && this.#kills.length === 0) {
        this.points += this.#kills.push(...listKills(conversation, plan.can));
      }
      plan.onCase();
    }
  }

  async #investigate(hold: Hold, conversation: Conversation, breach: Breach): Promise<void> {
    const { stop } = this.#plan;
    const twin = this.#seen.get(breach.what);
    if (twin) {
      twin.cases++;
      return;
    }
    const finding: ConversationFinding = { conversation, breach, cases: 1, showed: [1, 1] };
    this.#seen.set(breach.what, finding);
    const showsIn = async (one: Conversation): Promise<boolean> => {
      const again = stop.aborted ? undefined : await hold(one);
      if (again?.what !== breach.what) return false;
      [finding.conversation, finding.breach] = [one, again];
      return true;
    };
    // The platform is fresh now, so this also shows that the case needs none before it.
    let runs = 1;
    while (runs <= TRIES && !(await showsIn(conversation))) runs++;
    if (runs > TRIES) {
      this.#seen.delete(breach.what);
      this.dismissed++;
      return;
    }
    finding.showed = [2, runs + 1];
    const shrinkOnce = async (): Promise<boolean> => {
      for (const smaller of listSmaller(finding.conversation)) if (await showsIn(smaller)) return true;
      return false;
    };
    while (await shrinkOnce());
    finding.isUnshrunk = stop.aborted;
    this.findings.push(finding);
    this.#plan.onFinding(finding);
  }
}
