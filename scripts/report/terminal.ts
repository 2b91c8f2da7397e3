import { describeProblem, type Problem } from '../../drivers/core/errors.ts';
import { mapStrings, printable } from '../../drivers/core/text.ts';
import { redact } from '../../drivers/core/redact.ts';

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };
export type Style = keyof typeof CODES;

// A reader that has gone away, such as `head`, must not cut a teardown short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

/** In GitHub Actions, a line that begins with "::" or holds "##[" is a command to the runner. */
const inert = (text: string): string => text.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replaceAll('##[', '# #[');

type Output = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'hasColors'> & {
  write(text: string): unknown;
};

/** Lines for a person. Coloured on a terminal, unless NO_COLOR is set. */
export class Terminal {
  readonly #stream: Output;
  readonly #coloured: boolean;
  #status = '';

  constructor(stream: Output) {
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
      const text = printable(part[1]);
      return this.#coloured && text ? `\x1b[${CODES[part[0]]}m${text}\x1b[0m` : text;
    });
    this.status('');
    this.#stream.write(`${inert(painted.join(''))}\n`);
  }

  /** Whether `status` shows anything. */
  get hasStatus(): boolean {
    return this.#stream.isTTY && process.env.TERM !== 'dumb';
  }

  /** On a terminal, shows a passing line of our own words, until the next line or status. It needs no escape code. */
  status(text: string): void {
    if (!this.hasStatus) return;
    const shown = text.slice(0, (this.#stream.columns || 80) - 1);
    if (shown !== this.#status) this.#stream.write(`\r${' '.repeat(this.#status.length)}\r${shown}`);
    this.#status = shown;
  }

  /** The one way to give GitHub's runner a command. It reads them on stderr too. */
  workflowCommand(
    name: 'error' | 'warning' | 'notice',
    properties: Record<string, string>,
    message: string,
  ): void {
    const escaped = (text: string, signs: RegExp): string =>
      inert(printable(text)).replace(signs, encodeURIComponent);
    const pairs = Object.entries(properties).map(([key, value]) => `${key}=${escaped(value, /[%\n:,]/g)}`);
    this.status('');
    this.#stream.write(`::${name} ${pairs.join(',')}::${escaped(message, /[%\n]/g)}\n`);
  }
}

export function printJson(result: object): void {
  const json = JSON.stringify(
    mapStrings(result, (text) => redact(text)),
    null,
    2,
  );
  // The same value, in a spelling that GitHub's runner does not take for a command.
  process.stdout.write(`${json.replaceAll('##[', '#\\u0023[')}\n`);
}

export function printWarning(text: string): void {
  new Terminal(process.stderr).line(['yellow', text]);
}

export function printProblem(problem: Problem): void {
  new Terminal(process.stderr).line(
    `${problem.kind === 'usage' ? 'error' : problem.kind}: ${describeProblem(problem)}`,
  );
}
