import { EventEmitter, once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { listen } from '../sandbox/loopback.ts';
import { parseJson } from '../support/json.ts';
import { receiptSchema, type Order, type Receipt } from './control.ts';

/** The test's end of the mock agent's control socket. */
export class Controller {
  readonly port: number;
  readonly receipts: Receipt[] = [];
  readonly #server: Server;
  readonly #sockets: Socket[] = [];
  readonly #events = new EventEmitter();
  #held?: { gate: string; socket: Socket };
  #gatesOpen = false;

  private constructor(server: Server, port: number) {
    this.#server = server;
    this.port = port;
    server.on('connection', (socket) => {
      this.#sockets.push(socket);
      createInterface(socket)
        .on('error', () => socket.destroy())
        .on('line', (line) => this.#receive(socket, line));
    });
  }

  static async listen(): Promise<Controller> {
    const server = createServer();
    return new Controller(server, await listen(server));
  }

  #receive(socket: Socket, line: string): void {
    const receipt = parseJson(line, receiptSchema);
    if (!receipt.ok) return void socket.destroy();
    this.receipts.push(receipt.value);
    if (receipt.value.type === 'gate' && !this.#gatesOpen) {
      this.#held = { gate: receipt.value.name, socket };
      this.#events.emit('held');
    } else {
      order(socket, 'continue');
    }
  }

  #release(how: Order): void {
    if (this.#held) order(this.#held.socket, how);
    this.#held = undefined;
  }

  /** Lets the agent pass the gates before this one, and holds it there. */
  async reached(gate: string): Promise<undefined> {
    while (this.#held?.gate !== gate) {
      this.#release('continue');
      await once(this.#events, 'held');
    }
    return undefined;
  }

  kill(): void {
    if (!this.#held)
      throw new Error('The agent stands at no gate: await turn.reached(gate) before turn.kill().');
    this.#release('kill');
  }

  openGates(): void {
    this.#gatesOpen = true;
    this.#release('continue');
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }
}

function order(socket: Socket, what: Order): void {
  socket.write(`${what}\n`);
}
