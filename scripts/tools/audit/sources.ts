import type { Program } from '@babel/types';
import { jsonTree, readText } from './documents.ts';
import { parseCode } from './syntax.ts';

/** Configs and scripts, which many commands name: each is read and parsed once. */
export class Sources {
  readonly #root: string;
  readonly #texts = new Map<string, string | undefined>();
  readonly #programs = new Map<string, Program | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  text(file: string): string | undefined {
    if (!this.#texts.has(file)) this.#texts.set(file, readText(this.#root, file));
    return this.#texts.get(file);
  }

  /** Nothing for code that is missing or does not parse. JSON reads as a module that exports it, or throws. */
  program(file: string): Program | undefined {
    if (!this.#programs.has(file)) {
      const text = this.text(file);
      if (text !== undefined && /\.jsonc?$/.test(file)) jsonTree(file, text, true);
      let program: Program | undefined;
      try {
        if (text !== undefined)
          program = parseCode(file, /\.jsonc?$/.test(file) ? `export default ${text}` : text);
      } catch (error) {
        if (!(error instanceof SyntaxError)) throw error;
      }
      this.#programs.set(file, program);
    }
    return this.#programs.get(file);
  }
}
