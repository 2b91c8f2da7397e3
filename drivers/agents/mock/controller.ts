import { EventEmitter, once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { z } from 'zod';
import { listen } from '../../core/sandbox/loopback.ts';
import { parseJson } from '../../core/json.ts';
import type { Order, Receipt } from './control.ts';

const receiptSchema: z.ZodType<Receipt> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), text: z.string() }),
  z.object({ type: z.literal('gate'), name: z.string() }),
  z.object({ type: z.literal('call'), step: z.string(), outcome: z.string() }),
  z.object({ type: z.literal('cancel') }),
  z.object({ type: z.literal('fault'), step: z.string() }),
  z.object({ type: z.literal('violation'), message: z.string() }),
  z.object({ type: z.literal('warning'), message: z.string() }),
  z.object({
    type: z.literal('error'),
    code: z.number().optional(),
    message: z.string(),
    data: z.unknown().optional(),
  }),
  z.object({ type: z.literal('end'), stopReason: z.string(), text: z.string() }),
]);

const sessionSchema = z.object({ session: z.string() });

/** One running agent. Its socket closes when it ends. */
export interface AgentProcess {
  readonly alive: boolean;
  kill(): void;
}

/** Whose a receipt is. Only the mock names the session. */
export interface Origin {
  agent: AgentProcess;
  session?: string;
}

/** The test's end of an agent's control socket. */
export class Controller implements Disposable {
  readonly port: number;
  readonly receipts: Receipt[] = [];
  readonly #server: Server;
  readonly #sockets: Socket[] = [];
  readonly #events = new EventEmitter();
  readonly #held: { gate: string; order: (what: Order) => void }[] = [];
  #gatesOpen = false;
  /** Whether the test has killed the agent. */
  killed = false;
  /** Takes the place of the gates: an agent goes on when this has resolved. */
  steer?: (receipt: Receipt, origin: Origin) => Promise<void>;

  private constructor(server: Server, port: number) {
    this.#server = server;
    this.port = port;
    server.on('connection', (socket) => {
      this.#sockets.push(socket);
      const agent: AgentProcess = {
        get alive() {
          return !socket.destroyed;
        },
        kill: () => void socket.write(`${'kill' satisfies Order} 0\n`),
      };
      let [received, unfinished] = [0, ''];
      socket.setEncoding('utf8').on('error', () => socket.destroy());
      // Not readline: from Node 24 on, that also ends a line at U+2028, which JSON may hold.
      socket.on('data', (chunk: string) => {
        const [first = '', ...others] = chunk.split('\n');
        const lines = [unfinished + first, ...others];
        unfinished = lines.pop() ?? '';
        for (const line of lines) this.#receive(socket, agent, line, ++received);
      });
    });
  }

  static async listen(): Promise<Controller> {
    const server = createServer();
    return new Controller(server, await listen(server));
  }

  #receive(socket: Socket, agent: AgentProcess, line: string, number: number): void {
    const receipt = parseJson(line, receiptSchema);
    if (!receipt.ok) return void socket.destroy();
    const order = (what: Order): void => void socket.write(`${what} ${number}\n`);
    this.receipts.push(receipt.value);
    if (this.steer) {
      const tag = parseJson(line, sessionSchema);
      void this.steer(receipt.value, { agent, ...(tag.ok && tag.value) }).then(() => order('continue'));
    } else if (receipt.value.type === 'gate' && !this.#gatesOpen)
      this.#held.push({ gate: receipt.value.name, order });
    else order('continue');
    this.#events.emit('receipt');
  }

  #order(what: Order): void {
    if (this.#held.length === 0) throw new Error('The agent stands at no gate: await reached(gate) first.');
    for (const { order } of this.#held.splice(0)) order(what);
  }

  /** Lets the agent pass the gates before this one, and holds it there. */
  async reached(gate: string): Promise<undefined> {
    while (!this.#held.some((held) => held.gate === gate)) {
      if (this.#held.length > 0) this.release();
      await once(this.#events, 'receipt');
    }
    return undefined;
  }

  /** Waits for the first receipt of a type. */
  async received<Type extends Receipt['type']>(type: Type): Promise<Extract<Receipt, { type: Type }>> {
    for (;;) {
      const found = this.receipts.find(
        (receipt): receipt is Extract<Receipt, { type: Type }> => receipt.type === type,
      );
      if (found) return found;
      await once(this.#events, 'receipt');
    }
  }

  release(): void {
    this.#order('continue');
  }

  kill(): void {
    this.#order('kill');
    this.killed = true;
  }

  openGates(): void {
    this.#gatesOpen = true;
    if (this.#held.length > 0) this.release();
  }

  [Symbol.dispose](): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}
