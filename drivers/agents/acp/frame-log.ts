import { momentSchema } from '../../core/tracer.ts';
import type { Argv } from '../../core/sandbox/child.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { parseJson, readTextIfPresent } from '../../core/json.ts';
import { LOG_FLAG } from './frame.ts';

/** The frames of an agent that somebody else starts. They go to the sandbox's tracer on disposal. */
export class FrameLog implements AsyncDisposable {
  readonly #sandbox: Sandbox;
  readonly #file: string;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.#file = sandbox.scratchPath('frames.jsonl');
  }

  /** Takes the command of the mock agent or of the tap, which are Node scripts. */
  around([node, script = '', ...args]: Argv): Argv {
    return [node, script, LOG_FLAG, this.#file, ...args];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const line of (await readTextIfPresent(this.#file))?.split('\n') ?? []) {
      const moment = parseJson(line, momentSchema);
      if (moment.ok) this.#sandbox.tracer.moment?.(moment.value);
    }
  }
}
