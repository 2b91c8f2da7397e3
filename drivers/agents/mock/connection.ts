// The agent's side of JSON-RPC. The SDK has this too, but takes several times as long to load as Node to start.
import type { Frame } from '../acp/frame.ts';
import { Wire } from '../acp/wire.ts';

const ERRORS = {
  'Parse error': -32700,
  'Invalid request': -32600,
  'Invalid params': -32602,
  'Internal error': -32603,
  'Authentication required': -32000,
  'Resource not found': -32002,
};

/** An error that was, or will be, the answer to a request. */
export class RpcError extends Error {
  readonly answer: NonNullable<Frame['error']>;

  constructor({ code, message, data }: NonNullable<Frame['error']>) {
    super(message);
    this.answer = { code, message, data };
  }
}

export function rpcError(kind: keyof typeof ERRORS, why?: string, data?: unknown): RpcError {
  return new RpcError({ code: ERRORS[kind], message: why ? `${kind}: ${why}` : kind, data });
}

export interface Handlers {
  /** Returns the result, or throws an `RpcError`. */
  request(method: string, params: unknown): unknown;
  notification(method: string, params: unknown): Promise<void>;
  /** The client broke the protocol. */
  violation(fault: string): Promise<void>;
}

export class Connection {
  readonly wire: Wire;
  readonly #handlers: Handlers;
  readonly #waiting = new Map<Frame['id'], (response: Frame) => void>();
  readonly #work: Promise<void>[] = [];
  #nextId = 0;

  constructor(handlers: Handlers, logFile?: string) {
    this.#handlers = handlers;
    this.wire = new Wire({
      self: 'agent',
      input: process.stdin,
      output: process.stdout,
      logFile,
      onFrame: (frame, from) => from === 'client' && this.#work.push(this.#receive(frame)),
      onFault: (fault, frame) => this.#work.push(this.#refuse(fault, frame)),
    });
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const id = this.#nextId++;
    const response = new Promise<Frame>((resolve) => this.#waiting.set(id, resolve));
    await this.wire.send({ jsonrpc: '2.0', id, method, params });
    const { result, error } = await response;
    if (error) throw new RpcError(error);
    return result as Result;
  }

  notify(method: string, params: object): Promise<void> {
    return this.wire.send({ jsonrpc: '2.0', method, params });
  }

  /** Resolves when all that the client has sent so far has been answered. */
  async drain(): Promise<void> {
    await Promise.all(this.#work);
  }

  async #receive(frame: Frame): Promise<void> {
    const { id, method, params } = frame;
    if (method === undefined) return this.#waiting.get(id)?.(frame);
    if (id === undefined) return this.#handlers.notification(method, params);
    try {
      await this.wire.send({ jsonrpc: '2.0', id, result: await this.#handlers.request(method, params) });
    } catch (error) {
      const details = (error as Error).message;
      const { answer } =
        error instanceof RpcError ? error : rpcError('Internal error', undefined, { details });
      await this.wire.send({ jsonrpc: '2.0', id, error: answer });
    }
  }

  async #refuse(fault: string, frame?: Frame): Promise<void> {
    // The console does not throw when nobody reads stderr.
    console.error(`mock-agent: the client sent ${fault}`);
    await this.#handlers.violation(fault);
    const { answer: error } = rpcError(frame ? 'Invalid params' : 'Parse error', fault);
    if (!frame || (frame.method && frame.id !== undefined))
      await this.wire.send({ jsonrpc: '2.0', id: frame?.id ?? null, error });
    // An invalid answer to one of its own calls leaves a turn with no way to go on.
    else if (!frame.method) process.exit(1);
  }
}
