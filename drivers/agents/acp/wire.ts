// The transport of either side. The SDK's own passes over a malformed frame, and checks no result.
import type { Readable, Writable } from 'node:stream';
import { excerpt } from '../../core/text.ts';
import { Conversation, FrameTooLarge, parseFrame, readLines, type Frame, type Side } from './frame.ts';
import { frameFault } from './schema.ts';

const FRAMES_KEPT = 8;

export interface WireOptions {
  self: Side;
  input: Readable;
  output: Writable;
  /** The file of a `FrameLog`. */
  logFile?: string;
  /** Every valid frame of either side, in order, with the method that it calls or answers. */
  onFrame: (frame: Frame, from: Side, method?: string) => void;
  /** What the other side sent that breaks the protocol, to complete "it sent ...". That frame is not passed on. */
  onFault: (fault: string, frame?: Frame) => void;
  /** With it, only a cut or oversized frame is a fault. An invalid frame that somebody waits on is then passed on. */
  onWarning?: (fault: string, frame?: Frame) => void;
}

export class Wire {
  /** Resolves when the other side has no more to say, and all of it has been passed on. */
  readonly ended: Promise<void>;
  readonly #conversation: Conversation;
  readonly #options: WireOptions;
  readonly #recent: [from: Side, text: string][] = [];

  constructor(options: WireOptions) {
    this.#options = options;
    this.#conversation = new Conversation(options.logFile);
    // A dead peer shows as the end of its output; the write error that comes with it says no more.
    options.output.on('error', () => undefined);
    this.ended = this.#read();
  }

  /** The last frames, for an error. */
  get recent(): string {
    return this.#recent.map(([from, text]) => `${from.padEnd(6)} ${excerpt(text, 240, false)}`).join('\n');
  }

  async send(frame: Frame): Promise<void> {
    const { self, onFrame } = this.#options;
    const method = this.#conversation.follow(frame, self);
    const fault = frameFault(frame, method);
    if (fault) throw new Error(`The ${self} was about to send ${fault}.`);
    const text = JSON.stringify(frame);
    this.#note(self, text);
    onFrame(frame, self, method);
    await this.sendRaw(`${text}\n`);
  }

  /** Resolves once the text has left this process. */
  sendRaw(text: string): Promise<void> {
    return new Promise((resolve) => this.#options.output.write(text, () => resolve()));
  }

  #note(from: Side, text: string): void {
    if (this.#recent.push([from, text]) > FRAMES_KEPT) this.#recent.shift();
  }

  async #read(): Promise<void> {
    const { self, input, onFault, onFrame, onWarning } = this.#options;
    const peer = self === 'agent' ? 'client' : 'agent';
    try {
      for await (const { text, cut } of readLines(input)) {
        this.#note(peer, text);
        const frame = parseFrame(text);
        if (typeof frame === 'string') {
          const what = cut && frame === 'not JSON' ? 'a frame that was cut off' : 'a malformed frame';
          (cut ? onFault : (onWarning ?? onFault))(`${what}: ${excerpt(text, 80)}`);
          continue;
        }
        const method = this.#conversation.follow(frame, peer);
        const fault = frameFault(frame, method);
        const awaited = method !== undefined && frame.id !== undefined;
        if (fault) (onWarning ?? onFault)(fault, frame);
        if (!fault || (onWarning && awaited)) onFrame(frame, peer, method);
        // Requests that were piped in together are played in turn, each as far as it gets without waiting.
        if (self === 'agent') await new Promise(setImmediate);
      }
    } catch (error) {
      if (error instanceof FrameTooLarge) onFault(error.message);
      else if (!input.destroyed) throw error;
    }
  }
}
