import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { mapStrings } from '../../core/text.ts';
import { spokenText } from '../acp/frame.ts';
import { RpcError, type Connection } from './connection.ts';
import type { Report } from './control.ts';
import { askPermission, call, isOffered, isUnderstood, misbehave, type Ask } from './steps.ts';
import type { CallStep, PermissionStep, Step, TurnScript } from './transcript-schema.ts';

export interface Session {
  id: string;
  cwd: string;
  /** Those that are still to be played. */
  turns: TurnScript[];
  report: Report;
  history: acp.SessionUpdate[];
  playing?: Play;
}

/** What the turns of one agent share. */
export interface Agent {
  connection: Connection;
  offered: acp.ClientCapabilities;
  /** Resolves when the client has closed stdin, unless the agent ignores that. */
  abandoned: Promise<void>;
  heedsEof: boolean;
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
  readonly #agent: Agent;
  readonly #session: Session;
  #text = '';
  /** Of the last client call, for `{{result}}`. */
  #result = '';
  #heedsCancel = true;
  #cancelled = false;
  #wake = (): void => undefined;

  constructor(agent: Agent, session: Session) {
    [this.#agent, this.#session] = [agent, session];
  }

  cancel(): void {
    if (!this.#heedsCancel) return;
    this.#cancelled = true;
    this.#wake();
  }

  async run({ steps, stopReason = 'end_turn', onCancel = [] }: TurnScript): Promise<acp.StopReason> {
    const toStopReason = (error: unknown): acp.StopReason => {
      if (error instanceof Stopped) return error.reason;
      throw error;
    };
    let reason = await this.#playAll(steps).then(() => stopReason, toStopReason);
    if (this.#cancelled) {
      [this.#cancelled, this.#heedsCancel] = [false, false];
      reason = await this.#playAll(onCancel).then(() => 'cancelled' as const, toStopReason);
    }
    await this.#session.report({ type: 'end', stopReason: reason, text: this.#text });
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
    const [{ connection, abandoned }, { report }] = [this.#agent, this.#session];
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
        mkdirSync(path.dirname(path.join(this.#session.cwd, step.file)), { recursive: true });
        writeFileSync(path.join(this.#session.cwd, step.file), step.content);
        return;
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
        throw new RpcError(step);
      case 'ignore':
        if (step.what === 'cancel') this.#heedsCancel = false;
        else if (step.what === 'eof') this.#agent.heedsEof = false;
        else process.on('SIGTERM', () => undefined);
        return;
      case 'hang': {
        const woken = new Promise<void>((resolve) => (this.#wake = resolve));
        await report({ type: 'fault', step: step.type });
        return Promise.race([woken, abandoned.then(() => Promise.reject(new Stopped('cancelled')))]);
      }
      default:
        await report({ type: 'fault', step: step.type });
        return misbehave(step, connection.wire);
    }
  }

  async #send(update: acp.SessionUpdate): Promise<void> {
    const [{ connection, offered }, { report }] = [this.#agent, this.#session];
    if (!isUnderstood(update, offered))
      return report({ type: 'call', step: update.sessionUpdate, outcome: 'not offered' });
    this.#text += spokenText(update);
    this.#session.history.push(update);
    await connection.notify('session/update', { sessionId: this.#session.id, update });
  }

  readonly #ask: Ask = <Result>(method: string, params: object) => {
    const { connection, abandoned } = this.#agent;
    const answer = connection.request<Result>(method, { sessionId: this.#session.id, ...params });
    return Promise.race([answer, abandoned.then(() => Promise.reject(new Stopped('cancelled')))]);
  };

  async #branch(step: PermissionStep, on: PermissionStep['on'] = {}): Promise<void> {
    const names = await askPermission(this.#ask, step);
    await this.#session.report({ type: 'call', step: step.type, outcome: names[0] ?? '' });
    await this.#playAll(
      names.map((name) => (Object.hasOwn(on, name) ? on[name] : undefined)).find(Boolean) ?? [],
    );
  }

  async #call(step: CallStep, otherwise: readonly Step[] = []): Promise<void> {
    let outcome = 'not offered';
    try {
      [this.#result, outcome] = isOffered(step, this.#agent.offered)
        ? [await call(this.#ask, step, this.#session.cwd), 'done']
        : ['', outcome];
    } catch (error) {
      if (!(error instanceof RpcError)) throw error;
      [this.#result, outcome] = [error.message, 'refused'];
    }
    await this.#session.report({ type: 'call', step: step.type, outcome });
    if (outcome !== 'done') await this.#playAll(otherwise);
  }
}
