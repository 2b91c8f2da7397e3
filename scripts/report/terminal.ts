import { describeProblem, type Problem } from '../../drivers/support/errors.ts';
import { mapStrings } from '../../drivers/support/map-strings.ts';
import { redact } from '../../drivers/support/redact.ts';
import { printable } from '../../drivers/support/text.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
export type Style = keyof typeof CODES;

// A reader that has gone away, such as `head`, must not cut a teardown short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

/** Lines for a person. Coloured on a terminal, unless NO_COLOR is set. */
export class Terminal {
  readonly #stream: NodeJS.WriteStream;
  readonly #coloured: boolean;

  constructor(stream: NodeJS.WriteStream) {
    this.#stream = stream;
    this.#coloured = stream.isTTY && stream.hasColors();
  }

  /** With --json, stdout is for the result alone. */
  static for({ json }: { json?: boolean }): Terminal {
    return new Terminal(json ? process.stderr : process.stdout);
  }

  /** Parts are plain text or `[style, text]`. Either may come from the platform, so all are made printable. */
  line(...parts: (string | [Style, string])[]): void {
    const painted = parts.map((part) => {
      if (typeof part === 'string') return printable(part);
      return this.#coloured ? `\x1b[${CODES[part[0]]}m${printable(part[1])}\x1b[0m` : printable(part[1]);
    });
    this.#stream.write(`${painted.join('')}\n`);
  }
}

export function printJson(result: object): void {
  process.stdout.write(
    `${JSON.stringify(
      mapStrings(result, (text) => redact(text)),
      null,
      2,
    )}\n`,
  );
}

export function printProblem(problem: Problem): void {
  new Terminal(process.stderr).line(
    `${problem.kind === 'usage' ? 'error' : problem.kind}: ${describeProblem(problem)}`,
  );
}
