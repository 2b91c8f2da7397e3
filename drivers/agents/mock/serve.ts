import { createServer } from 'node:net';
import type * as acp from '@agentclientprotocol/sdk';
import { listen } from '../../core/sandbox/loopback.ts';
import { promptText } from '../acp/frame.ts';
import { Connection, rpcError, RpcError } from './connection.ts';
import type { Report } from './control.ts';
import { Play, type Agent, type Session } from './play.ts';
import { readScript } from './scripts.ts';
import { readTranscript, transcriptFile } from './transcript.ts';
import type { Transcript, TurnScript } from './transcript-schema.ts';

const PROTOCOL_VERSION: typeof acp.PROTOCOL_VERSION = 1;

/** The agent's side of the protocol, apart from what happens within a turn. */
class MockAgent implements Agent {
  readonly connection: Connection;
  readonly report: Report;
  readonly abandoned: Promise<void>;
  offered: acp.ClientCapabilities = {};
  heedsEof = true;
  readonly #transcript: Transcript;
  readonly #sessions = new Map<string, Session>();
  /** Set when a platform starts it, perhaps many times. Each session then has an id and receipts of its own. */
  readonly #scripts?: string;
  #created = 0;
  #signedIn: boolean;

  constructor(transcript: Transcript, report: Report, logFile?: string, scripts?: string) {
    this.#scripts = scripts;
    this.#transcript = transcript;
    this.#signedIn = !transcript.authMethods?.length;
    this.report = report;
    this.connection = new Connection(
      {
        request: (method, params) => this.#answer(method, params),
        notification: (method, params) => this.#notice(method, params),
        violation: (message) => report({ type: 'violation', message }),
      },
      logFile,
    );
    this.abandoned = this.#waitForEof();
  }

  async #waitForEof(): Promise<void> {
    await this.connection.wire.ended;
    // A server keeps the process alive, as no promise would.
    if (!this.heedsEof) await listen(createServer()).then(() => new Promise(() => undefined));
  }

  /** The wire has checked `params` against the schema of their method. */
  #answer(method: string, params: unknown): unknown {
    const { authMethods = [] } = this.#transcript;
    switch (method) {
      case 'initialize':
        this.offered = (params as acp.InitializeRequest).clientCapabilities ?? {};
        return { protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession: true }, authMethods };
      case 'authenticate': {
        const { methodId } = params as acp.AuthenticateRequest;
        if (!authMethods.some(({ id }) => id === methodId))
          throw rpcError('Invalid params', `there is no auth method "${methodId}"`);
        this.#signedIn = true;
        return {};
      }
      case 'session/new':
        return this.#newSession(params as acp.NewSessionRequest);
      case 'session/load':
        return this.#loadSession(params as acp.LoadSessionRequest);
      case 'session/set_mode':
        return this.#setMode(params as acp.SetSessionModeRequest);
      case 'session/prompt':
        return this.#prompt(params as acp.PromptRequest);
      default:
        throw new RpcError({ code: -32601, message: `"Method not found": ${method}`, data: { method } });
    }
  }

  async #notice(method: string, params: unknown): Promise<void> {
    if (method !== 'session/cancel') return;
    const session = this.#sessions.get((params as acp.CancelNotification).sessionId);
    session?.playing?.cancel();
    await (session ?? this).report({ type: 'cancel' });
  }

  #keepSession(
    id: string,
    cwd: string,
    turns: readonly TurnScript[],
    history: acp.SessionUpdate[] = [],
  ): void {
    const report: Report = this.#scripts
      ? (receipt) => this.report({ ...receipt, session: id })
      : this.report;
    this.#sessions.set(id, { id, cwd, turns: [...turns], history, report });
  }

  #findSession(sessionId: string): Session {
    const session = this.#sessions.get(sessionId);
    if (!session) throw rpcError('Resource not found', undefined, { sessionId });
    return session;
  }

  #newSession({ cwd }: acp.NewSessionRequest): object {
    if (!this.#signedIn) throw rpcError('Authentication required');
    const turns = this.#transcript.sessions?.[this.#created]?.turns ?? this.#transcript.turns;
    if (!turns) throw rpcError('Invalid request', `the transcript has no session ${this.#created + 1}`);
    const id = `session-${++this.#created}${this.#scripts ? `-${crypto.randomUUID()}` : ''}`;
    this.#keepSession(id, cwd, turns);
    return { sessionId: id, modes: this.#transcript.modes };
  }

  async #loadSession({ sessionId: id, cwd }: acp.LoadSessionRequest): Promise<object> {
    if (!this.#signedIn) throw rpcError('Authentication required');
    const saved = new Map(Object.entries(this.#transcript.saved ?? {})).get(id);
    if (saved && !this.#sessions.has(id)) {
      const history = [...saved.history] as acp.SessionUpdate[];
      this.#keepSession(id, cwd, saved.turns ?? [], history);
    }
    // Another process of the mock has made it.
    if (this.#scripts && !this.#sessions.has(id)) this.#keepSession(id, cwd, this.#transcript.turns ?? []);
    for (const update of [...this.#findSession(id).history])
      await this.connection.notify('session/update', { sessionId: id, update });
    return { modes: this.#transcript.modes };
  }

  #setMode({ sessionId, modeId }: acp.SetSessionModeRequest): object {
    this.#findSession(sessionId);
    const modes = this.#transcript.modes as acp.SessionModeState | undefined;
    if (!modes?.availableModes.some(({ id }) => id === modeId))
      throw rpcError('Invalid params', `there is no mode "${modeId}"`);
    return {};
  }

  async #prompt(request: acp.PromptRequest): Promise<acp.PromptResponse> {
    const session = this.#findSession(request.sessionId);
    if (session.playing) throw rpcError('Invalid request', `a turn of ${session.id} is under way`);
    const text = promptText(request);
    const turn = this.#scripts
      ? (readScript(this.#scripts, text) ?? session.turns.shift() ?? this.#transcript.turns?.at(-1))
      : session.turns.shift();
    if (!turn) throw rpcError('Invalid request', `the transcript has no more turns for ${session.id}`);
    const play = (session.playing = new Play(this, session));
    for (const content of request.prompt)
      session.history.push({ sessionUpdate: 'user_message_chunk', content });
    try {
      await session.report({ type: 'prompt', text });
      return { stopReason: await play.run(turn) };
    } finally {
      session.playing = undefined;
    }
  }
}

/** Plays a transcript as an ACP agent on stdio. Exits once stdin has closed and every request has its answer. */
export async function serveTranscript(
  transcript: Transcript,
  report: Report,
  logFile?: string,
  scripts?: string,
): Promise<never> {
  const agent = new MockAgent(transcript, report, logFile, scripts);
  await agent.abandoned;
  await agent.connection.drain();
  process.exit(0);
}

/** `platform-e2e mock-agent`. No test listens to it, so it passes every gate. */
export async function runMockAgent(nameOrPath?: string): Promise<never> {
  return serveTranscript(await readTranscript(await transcriptFile(nameOrPath)), () => Promise.resolve());
}
