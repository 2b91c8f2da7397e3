import * as acp from '@agentclientprotocol/sdk';
import { describeExit, type Child } from '../../core/sandbox/child.ts';
import { CheckFailure, errorMessage } from '../../core/errors.ts';
import { inTime, WaitTimeout, within } from '../../core/poll.ts';
import { duration, excerpt, tail } from '../../core/text.ts';
import { asNotification, spokenText, toMoment, type Frame } from './frame.ts';
import { Wire, type WireOptions } from './wire.ts';
import { Workspace, type AgentHost } from './workspace.ts';

/** How long a dead agent's last frames get. An orphan of it may hold the pipe open for good. */
const DRAIN_MS = 500;
const { agent: methods } = acp.methods;

/** "allow" and "reject" take the first option of that kind. Any other text but "cancel" is an option's id. */
type PermissionAnswer = 'allow' | 'reject' | 'cancel' | (string & {});

function choose(options: acp.PermissionOption[], answer: PermissionAnswer): acp.RequestPermissionResponse {
  if (answer === 'cancel') return { outcome: { outcome: 'cancelled' } };
  const option = [`${answer}_once`, `${answer}_always`]
    .map((kind) => options.find((one) => one.kind === kind))
    .concat(options.find(({ optionId }) => optionId === answer))
    .find(Boolean);
  if (!option)
    throw acp.RequestError.invalidParams(undefined, `no option fits the scripted answer "${answer}"`);
  return { outcome: { outcome: 'selected', optionId: option.optionId } };
}

export interface ClientOptions {
  /** The limit for each request, a prompt included. */
  timeoutMs: number;
  stopMs: number;
  /** The default offers files and terminals. */
  capabilities?: acp.ClientCapabilities;
  /** Answers to permission requests, in turn. The last one stands for all later ones. The default is "allow". */
  permissions?: readonly PermissionAnswer[];
  onFrame?: WireOptions['onFrame'];
  /**
   * Goes on where an editor would, for an agent that is not itself under test: past a frame that breaks the protocol,
   * and past a read of a file that does not exist yet, which is then empty.
   */
  lenient?: boolean;
  /** Is told what a lenient client went past, to complete "it sent ...". */
  onWarning?: (fault: string) => void;
}

export interface PromptOptions {
  onUpdate?: (update: acp.SessionUpdate) => void;
  /** Cancels the turn at the first update for which this holds. */
  cancelOn?: (update: acp.SessionUpdate) => boolean;
}

export interface PromptResult {
  stopReason: acp.StopReason;
  text: string;
  updates: acp.SessionUpdate[];
}

/**
 * An ACP client in which every wait has a time limit. A failure shows the last frames and the end of the agent's
 * stderr.
 */
export class AcpClient implements AsyncDisposable {
  readonly #agent: Child;
  readonly #host: AgentHost;
  readonly #options: ClientOptions;
  readonly #capabilities: acp.ClientCapabilities;
  readonly #wire: Wire;
  readonly #workspace: Workspace;
  readonly #connection: acp.ClientConnection;
  readonly #listeners = new Map<string, (update: acp.SessionUpdate) => void>();
  readonly #cancelled = new Set<string>();
  /** Rejects, with what the agent did, once nothing more can be expected of it. */
  readonly #broken: Promise<never>;

  constructor(agent: Child, host: AgentHost, options: ClientOptions) {
    [this.#agent, this.#host, this.#options] = [agent, host, options];
    this.#capabilities = options.capabilities ?? {
      fs: { readTextFile: true, writeTextFile: true },
      terminal: true,
    };
    let giveUp: (what: string) => void = () => undefined;
    this.#broken = new Promise((_, reject) => (giveUp = (what) => reject(new Error(what))));
    this.#broken.catch(() => undefined);
    let deliver: ((frame: Frame) => void) | undefined;
    const readable = new ReadableStream<acp.AnyMessage>({
      start: (controller) => void (deliver = (frame) => controller.enqueue(frame as acp.AnyMessage)),
      cancel: () => void (deliver = undefined),
    });
    this.#wire = new Wire({
      self: 'client',
      input: agent.pipes.stdout,
      output: agent.pipes.stdin,
      onFault: (fault) => giveUp(`sent ${fault}`),
      onWarning: options.lenient ? (fault) => options.onWarning?.(fault) : undefined,
      onFrame: (frame, from, method) => {
        options.onFrame?.(frame, from, method);
        host.tracer?.moment?.(toMoment(frame, from, method));
        // From the wire, where an update cannot be overtaken by the answer that follows it.
        const notification = asNotification(frame);
        if (notification) this.#listeners.get(notification.sessionId)?.(notification.update);
        if (from === 'agent') deliver?.(frame);
      },
    });
    this.#departure().then(giveUp, (error: unknown) => giveUp(`was lost: ${errorMessage(error)}`));
    const answers = [...(options.permissions ?? [])];
    const nextAnswer = (sessionId: string): PermissionAnswer =>
      this.#cancelled.has(sessionId)
        ? 'cancel'
        : ((answers.length > 1 ? answers.shift() : answers[0]) ?? 'allow');
    this.#workspace = new Workspace(host, options.lenient ? '' : undefined);
    const app = acp
      .client({ name: 'platform-e2e' })
      .onRequest('session/request_permission', ({ params }) =>
        choose(params.options, nextAnswer(params.sessionId)),
      );
    this.#workspace.offer(app, this.#capabilities);
    const writable = new WritableStream<acp.AnyMessage>({ write: (message) => this.#wire.send(message) });
    this.#connection = app.connect({ readable, writable });
  }

  async #departure(): Promise<string> {
    await Promise.race([this.#agent.exited, this.#wire.ended]);
    await inTime(within({ reason: 'the last frames', timeoutMs: DRAIN_MS }, this.#wire.ended));
    // The SDK is a few promises behind the wire, and a last answer must get through first.
    await new Promise(setImmediate);
    return (await this.#agent.exitsWithin(DRAIN_MS))
      ? describeExit(await this.#agent.exited)
      : 'closed its stdout';
  }

  /** Sends any request, for those that have no method of their own here. */
  async request<Result>(method: string, params: object): Promise<Result> {
    const { timeoutMs } = this.#options;
    try {
      const answer = this.#connection.agent.request<Result>(method, params);
      return await within({ reason: method, timeoutMs }, Promise.race([this.#broken, answer]));
    } catch (error) {
      const message =
        error instanceof acp.RequestError
          ? `The agent answered ${method} with error ${error.code}: ${excerpt(error.message)}${error.data ? ` ${excerpt(JSON.stringify(error.data), 300, false)}` : ''}.`
          : error instanceof WaitTimeout
            ? `The agent did not answer ${method} within ${duration(timeoutMs)}.`
            : `During ${method}, the agent ${errorMessage(error).replace(/\.$/, '')}.`;
      const stderr = tail((await this.#agent.output()).stderr);
      throw new CheckFailure(message, {
        seen: `the last frames:\n${this.#wire.recent}${stderr && `\nits stderr ends:\n${stderr}`}`,
      });
    }
  }

  /** Exchanges versions and capabilities with the agent. `acp.connect` has already done this. */
  async initialize(): Promise<acp.InitializeResponse> {
    const params = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: this.#capabilities };
    const response = await this.request<acp.InitializeResponse>(methods.initialize, params);
    if (response.protocolVersion === acp.PROTOCOL_VERSION) return response;
    throw new CheckFailure(
      `The agent speaks ACP version ${response.protocolVersion}, not ${acp.PROTOCOL_VERSION}.`,
    );
  }

  /** Signs in with one of the methods that the agent offers. */
  async authenticate(methodId: string): Promise<void> {
    await this.request(methods.authenticate, { methodId });
  }

  /** Starts a session in the project folder, and gives its id. */
  async newSession(): Promise<string> {
    return (
      await this.request<acp.NewSessionResponse>(methods.session.new, {
        cwd: this.#host.project,
        mcpServers: [],
      })
    ).sessionId;
  }

  /** Loads a saved session, and gives the history that the agent replays. */
  async loadSession(sessionId: string): Promise<acp.SessionUpdate[]> {
    const updates: acp.SessionUpdate[] = [];
    this.#listeners.set(sessionId, (update) => updates.push(update));
    await this.request(methods.session.load, { sessionId, cwd: this.#host.project, mcpServers: [] });
    return [...updates];
  }

  /** Sends a prompt, and gives the agent's text and stop reason when the turn has ended. */
  async prompt(
    sessionId: string,
    text: string,
    { onUpdate, cancelOn }: PromptOptions = {},
  ): Promise<PromptResult> {
    const updates: acp.SessionUpdate[] = [];
    this.#cancelled.delete(sessionId);
    this.#listeners.set(sessionId, (update) => {
      updates.push(update);
      onUpdate?.(update);
      if (!this.#cancelled.has(sessionId) && cancelOn?.(update)) void this.cancel(sessionId);
    });
    try {
      const { stopReason } = await this.request<acp.PromptResponse>(methods.session.prompt, {
        sessionId,
        prompt: [{ type: 'text', text }],
      });
      return { stopReason, text: updates.map(spokenText).join(''), updates };
    } finally {
      this.#listeners.delete(sessionId);
    }
  }

  /** Asks the agent to cancel the session's turn. */
  async cancel(sessionId: string): Promise<void> {
    this.#cancelled.add(sessionId);
    // The turn that waits will say what became of the agent.
    await this.#connection.agent.notify(methods.session.cancel, { sessionId }).catch(() => undefined);
  }

  /** As a client should: the end of input, then SIGTERM, then SIGKILL. Some agents ignore the first, or both. */
  async #stop(): Promise<void> {
    const { stopMs } = this.#options;
    this.#agent.pipes.stdin.end();
    if (await this.#agent.exitsWithin(stopMs)) return;
    await this.#agent.signal('SIGTERM');
    if (!(await this.#agent.exitsWithin(stopMs))) await this.#agent.kill();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stop();
    await this.#workspace[Symbol.asyncDispose]();
    this.#connection.close();
    this.#agent.pipes.stdout.destroy();
  }
}
