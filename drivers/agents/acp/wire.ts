// The transport under the SDK, on either side. The SDK's own passes over a malformed frame, and checks no result.
import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { parseJson } from '../../core/json.ts';
import { excerpt } from '../../core/text.ts';
import { Conversation, frameFault, frameSchema, type Frame, type Side } from './frame.ts';
import { FrameTooLarge, linesOf } from './lines.ts';

const FRAMES_KEPT = 8;

export interface WireOptions {
  self: Side;
  input: Readable;
  output: Writable;
  /** Every valid frame of either side, in order, with the method that it calls or answers. */
  onFrame?: (frame: Frame, from: Side, method?: string) => void;
  /** What the other side sent that breaks the protocol, to complete "it sent ...". That frame is not passed on. */
  onFault: (fault: string, frame?: Frame) => void;
}

export class Wire {
  readonly stream: Stream;
  readonly conversation = new Conversation();
  /** Resolves when the other side has no more to say, and all of it has been passed on. */
  readonly ended: Promise<void>;
  readonly #options: WireOptions;
  readonly #recent: string[] = [];

  constructor(options: WireOptions) {
    this.#options = options;
    // A dead peer shows as the end of its output; the write error that comes with it says no more.
    options.output.on('error', () => undefined);
    let deliver: (frame: Frame) => void = () => undefined;
    let cancelled = false;
    this.stream = {
      readable: new ReadableStream<AnyMessage>({
        start: (controller) =>
          void (deliver = (frame) => cancelled || controller.enqueue(frame as AnyMessage)),
        cancel: () => void (cancelled = true),
      }),
      writable: new WritableStream<AnyMessage>({ write: (message) => this.send(message) }),
    };
    this.ended = this.#read(deliver);
  }

  /** The last frames, for an error. */
  get recent(): string {
    return this.#recent.join('\n');
  }

  async send(frame: Frame): Promise<void> {
    const { self, onFrame } = this.#options;
    const method = this.conversation.follow(frame, self);
    const fault = frameFault(frame, method);
    if (fault) throw new Error(`The ${self} was about to send ${fault}.`);
    const text = JSON.stringify(frame);
    this.#note(self, text);
    onFrame?.(frame, self, method);
    await this.sendRaw(`${text}\n`);
  }

  /** Resolves once the text has left this process. */
  sendRaw(text: string): Promise<void> {
    return new Promise((resolve) => this.#options.output.write(text, () => resolve()));
  }

  #note(from: Side, text: string): void {
    this.#recent.push(`${from.padEnd(6)} ${excerpt(text, 240, false)}`);
    if (this.#recent.length > FRAMES_KEPT) this.#recent.shift();
  }

  async #read(deliver: (frame: Frame) => void): Promise<void> {
    const { self, input, onFault, onFrame } = this.#options;
    const peer = self === 'agent' ? 'client' : 'agent';
    try {
      for await (const { text, cut } of linesOf(input)) {
        this.#note(peer, text);
        const json = parseJson(text, z.unknown());
        const frame = json.ok ? frameSchema.safeParse(json.value).data : undefined;
        if (!frame) {
          onFault(
            `${cut && !json.ok ? 'a frame that was cut off' : 'a malformed frame'}: ${excerpt(text, 80)}`,
          );
          continue;
        }
        const method = this.conversation.follow(frame, peer);
        const fault = frameFault(frame, method);
        if (fault) {
          onFault(fault, frame);
          continue;
        }
        onFrame?.(frame, peer, method);
        deliver(frame);
      }
    } catch (error) {
      if (error instanceof FrameTooLarge) onFault(error.message);
      else if (!input.destroyed) throw error;
    }
  }
}
