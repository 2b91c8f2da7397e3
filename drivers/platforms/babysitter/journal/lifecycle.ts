import { textField, type Finding, type JournalEvent, type Rule } from './event.ts';
import type { RunState } from '../../record.ts';

export interface EffectState {
  effectId: string;
  invocationKey?: string;
  kind?: string;
  taskId?: string;
  taskDefRef?: string;
  resultRef?: string;
  status: 'requested' | 'resolved' | 'error' | 'cancelled';
}

const ENDINGS: Record<string, RunState | undefined> = {
  RUN_COMPLETED: 'completed',
  RUN_FAILED: 'failed',
  RUN_HALTED: 'halted',
};
/** Fails the run, but can be recovered from, so more may follow it. */
const RUNTIME_ERROR = 'PROCESS_RUNTIME_ERROR';

export function endsRun({ type }: JournalEvent): boolean {
  return Object.hasOwn(ENDINGS, type) || type === RUNTIME_ERROR;
}

type Breach = [rule: Rule, message: string] | undefined;

/** Follows a run through its events, and says where they break the rules. Unknown types are informational. */
export class Lifecycle {
  readonly #effects = new Map<string, EffectState>();
  readonly #invocations = new Set<string>();
  #ending?: JournalEvent;
  #crashed = false;

  get effects(): EffectState[] {
    return [...this.#effects.values()];
  }

  effect(effectId: string): EffectState | undefined {
    return this.#effects.get(effectId);
  }

  get state(): RunState {
    const ended = this.#ending ? ENDINGS[this.#ending.type] : this.#crashed ? 'failed' : undefined;
    return ended ?? (this.effects.some((effect) => effect.status === 'requested') ? 'waiting' : 'created');
  }

  apply(event: JournalEvent): Finding[] {
    const breaches = [this.#opening(event), this.#transition(event)];
    return breaches.flatMap((breach) =>
      breach ? [{ file: event.file, rule: breach[0], message: breach[1] }] : [],
    );
  }

  #opening({ seq, type }: JournalEvent): Breach {
    if (seq === 1 && type !== 'RUN_CREATED')
      return ['run-created', `the journal starts with ${type}, not RUN_CREATED`];
    return seq > 1 && type === 'RUN_CREATED' ? ['run-created', 'this is a second RUN_CREATED'] : undefined;
  }

  #transition(event: JournalEvent): Breach {
    if (event.type === 'EFFECT_REQUESTED') return this.#request(event);
    if (event.type === 'EFFECT_RESOLVED' || event.type === 'EFFECT_CANCELLED') return this.#resolve(event);
    if (event.type === RUNTIME_ERROR) this.#crashed = true;
    if (!Object.hasOwn(ENDINGS, event.type)) return undefined;
    if (this.#ending)
      return ['one-ending', `${event.type} follows the ${this.#ending.type} of event ${this.#ending.seq}`];
    this.#ending = event;
    return undefined;
  }

  #request(event: JournalEvent): Breach {
    const effectId = textField(event, 'effectId');
    const invocation = textField(event, 'invocationKey');
    if (!effectId) return ['effect-pairing', 'the request has no effectId'];
    if (this.#effects.has(effectId)) return ['effect-pairing', `effect ${effectId} is requested twice`];
    this.#crashed = false;
    this.#effects.set(effectId, {
      effectId,
      invocationKey: invocation,
      kind: textField(event, 'kind'),
      taskId: textField(event, 'taskId'),
      taskDefRef: textField(event, 'taskDefRef'),
      status: 'requested',
    });
    if (invocation && this.#invocations.has(invocation))
      return ['effect-pairing', `the invocation ${invocation} is requested twice`];
    if (invocation) this.#invocations.add(invocation);
    return this.#ending ? ['one-ending', `an effect is requested after the ${this.#ending.type}`] : undefined;
  }

  #resolve(event: JournalEvent): Breach {
    const effectId = textField(event, 'effectId') ?? '(no id)';
    const effect = this.#effects.get(effectId);
    if (!effect) return ['effect-pairing', `effect ${effectId} is resolved but was never requested`];
    if (effect.status !== 'requested') return ['effect-pairing', `effect ${effectId} is resolved twice`];
    effect.status =
      event.type === 'EFFECT_CANCELLED' ? 'cancelled' : event.data.status === 'error' ? 'error' : 'resolved';
    effect.resultRef = textField(event, 'resultRef');
    return effect.status === 'resolved' && event.data.status !== 'ok'
      ? ['effect-pairing', `effect ${effectId} is resolved as neither "ok" nor "error"`]
      : undefined;
  }
}
