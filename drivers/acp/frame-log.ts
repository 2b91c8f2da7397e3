import { momentSchema } from '../checks/tracer.ts';
import type { Argv } from '../sandbox/child.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { parseJson, readTextIfPresent } from '../support/json.ts';
import { compiledFile } from '../support/own-files.ts';

/** The frames of an agent that somebody else starts. They go to the sandbox's tracer on disposal. */
export class FrameLog implements AsyncDisposable {
  readonly #sandbox: Sandbox;
  readonly #file: string;

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
    this.#file = sandbox.scratchPath('frames.jsonl');
  }

  /** Takes the command of the mock agent or of the tap, which are Node scripts. */
  around([node, ...script]: Argv): Argv {
    return [node, compiledFile('drivers/acp/logged-main.js'), this.#file, ...script];
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const line of (await readTextIfPresent(this.#file))?.split('\n') ?? []) {
      const moment = parseJson(line, momentSchema);
      if (moment.ok) this.#sandbox.tracer.moment?.(moment.value);
    }
  }
}
