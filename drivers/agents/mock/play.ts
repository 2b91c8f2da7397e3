import { mkdir, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import { textOf } from '../acp/updates.ts';
import type { Wire } from '../acp/wire.ts';
import { mapStrings } from '../../core/text.ts';
import { askPermission, call, isOffered, isUnderstood, type Ask } from './calls.ts';
import type { Report } from './control.ts';
import { misbehave } from './faults.ts';
import type { CallStep, PermissionStep, Step } from './steps.ts';
import type { TurnScript } from './transcript.ts';

export interface Session {
  id: string;
  cwd: string;
  /** Those that are still to be played. */
  turns: TurnScript[];
  history: acp.SessionUpdate[];
  playing?: Play;
}

/** What the turns of one agent share. */
export interface Stage {
  wire: Wire;
  client: acp.AgentContext;
  offered: acp.ClientCapabilities;
  report: Report;
  /** Resolves when the client has closed stdin, unless the agent ignores that. */
  abandoned: Promise<void>;
  ignore(what: 'SIGTERM' | 'eof'): void;
}

/** The client is gone, or a `stop` step was reached. */
class Stopped extends Error {
  readonly reason: acp.StopReason;

  constructor(reason: acp.StopReason) {
    super(reason);
    this.reason = reason;
  }
}

/** One turn, step by step. */
export class Play {
  readonly #stage: Stage;
  readonly #session: Session;
  #text = '';
  /** Of the last client call, for `{{result}}`. */
  #result = '';
  #heedsCancel = true;
  #cancelled = false;
  #wake = (): void => undefined;

  constructor(stage: Stage, session: Session) {
    [this.#stage, this.#session] = [stage, session];
  }

  cancel(): void {
    if (!this.#heedsCancel) return;
    this.#cancelled = true;
    this.#wake();
  }

  async run({ steps, stopReason, onCancel = [] }: TurnScript): Promise<acp.StopReason> {
    const stopOf = (error: unknown): acp.StopReason => {
      if (error instanceof Stopped) return error.reason;
      throw error;
    };
    let reason = await this.#playAll(steps).then(() => stopReason, stopOf);
    if (this.#cancelled) {
      [this.#cancelled, this.#heedsCancel] = [false, false];
      reason = await this.#playAll(onCancel).then(() => 'cancelled' as const, stopOf);
    }
    await this.#stage.report({ type: 'end', stopReason: reason, text: this.#text });
    return reason;
  }

  async #playAll(steps: readonly Step[]): Promise<void> {
    for (const step of steps) if (!this.#cancelled) await this.#play(step);
  }

  /** Branches are filled when they are played, by which time there is another result. */
  #filled<T extends Step>(step: T): T {
    const { id: sessionId, cwd } = this.#session;
    const values: Record<string, string> = {
      cwd,
      sessionId,
      result: this.#result,
      home: homedir(),
      tmp: tmpdir(),
    };
    return mapStrings(step, (text) =>
      text.replace(/\{\{(cwd|sessionId|result|home|tmp)\}\}/g, (_, name: string) => values[name] ?? ''),
    );
  }

  async #play(written: Step): Promise<void> {
    const { report, wire, abandoned } = this.#stage;
    const step = this.#filled(written);
    switch (step.type) {
      case 'say':
      case 'think': {
        const sessionUpdate = step.type === 'say' ? 'agent_message_chunk' : 'agent_thought_chunk';
        return this.#send({ sessionUpdate, content: { type: 'text', text: step.text } });
      }
      case 'update':
        return this.#send(step.update as acp.SessionUpdate);
      case 'save':
        await mkdir(path.dirname(path.join(this.#session.cwd, step.file)), { recursive: true });
        return writeFile(path.join(this.#session.cwd, step.file), step.content);
      case 'permission':
        return this.#branch(step, (written as PermissionStep).on);
      case 'read':
      case 'write':
      case 'terminal':
        return this.#call(step, (written as CallStep).otherwise);
      case 'gate':
        return report({ type: 'gate', name: step.name });
      case 'stop':
        throw new Stopped(step.reason);
      case 'error':
        await report({ type: 'error', code: step.code, message: step.message, data: step.data });
        throw new acp.RequestError(step.code, step.message, step.data);
      case 'ignore':
        if (step.what === 'cancel') this.#heedsCancel = false;
        else this.#stage.ignore(step.what);
        return;
      case 'hang': {
        const woken = new Promise<void>((resolve) => (this.#wake = resolve));
        await report({ type: 'fault', step: step.type });
        return Promise.race([woken, abandoned.then(() => Promise.reject(new Stopped('cancelled')))]);
      }
      default:
        await report({ type: 'fault', step: step.type });
        return misbehave(step, wire);
    }
  }

  async #send(update: acp.SessionUpdate): Promise<void> {
    const { client, offered, report } = this.#stage;
    if (!isUnderstood(update, offered))
      return report({ type: 'call', step: update.sessionUpdate, outcome: 'not offered' });
    this.#text += textOf(update);
    this.#session.history.push(update);
    await client.notify(acp.methods.client.session.update, { sessionId: this.#session.id, update });
  }

  readonly #ask: Ask = <Result>(method: string, params: object) => {
    const { client, abandoned } = this.#stage;
    const answer = client.request<Result>(method, { sessionId: this.#session.id, ...params });
    return Promise.race([answer, abandoned.then(() => Promise.reject(new Stopped('cancelled')))]);
  };

  async #branch(step: PermissionStep, on: PermissionStep['on'] = {}): Promise<void> {
    const names = await askPermission(this.#ask, step);
    await this.#stage.report({ type: 'call', step: step.type, outcome: names[0] ?? '' });
    await this.#playAll(
      names.map((name) => (Object.hasOwn(on, name) ? on[name] : undefined)).find(Boolean) ?? [],
    );
  }

  async #call(step: CallStep, otherwise: readonly Step[] = []): Promise<void> {
    let outcome = 'not offered';
    try {
      [this.#result, outcome] = isOffered(step, this.#stage.offered)
        ? [await call(this.#ask, step, this.#session.cwd), 'done']
        : ['', outcome];
    } catch (error) {
      if (!(error instanceof acp.RequestError)) throw error;
      [this.#result, outcome] = [error.message, 'refused'];
    }
    await this.#stage.report({ type: 'call', step: step.type, outcome });
    if (outcome !== 'done') await this.#playAll(otherwise);
  }
}
