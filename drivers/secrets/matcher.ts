// Text is handled as latin1, one character for each byte, so that a binary file needs no decoding.
import { base64Cores, listSpellings } from '../core/redact.ts';
import type { Secret } from '../core/secret.ts';

const ENTITIES: Record<string, string | undefined> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  sol: '/',
  plus: '+',
  equals: '=',
};
const ESCAPE =
  /%([0-9a-f]{2})|\\+x([0-9a-f]{2})|((?:\\+u[0-9a-f]{4})+)|&#(x[0-9a-f]{1,5}|\d{1,6});|&([a-z]{2,6});/gi;
/** An escape takes up to this many characters for one. */
const WIDEST_ESCAPE = 8;

const toLatin1 = (text: string): string => Buffer.from(text).toString('latin1');

function unescape(text: string): string {
  return text.replace(
    ESCAPE,
    (whole, percent?: string, byte?: string, units?: string, numeric?: string, entity?: string) => {
      if (units)
        return toLatin1(
          String.fromCharCode(
            ...(units.match(/[0-9a-f]{4}/gi) ?? []).slice(0, 4096).map((unit) => Number.parseInt(unit, 16)),
          ),
        );
      if (numeric) return toLatin1(String.fromCodePoint(Number(numeric.replace(/^x/i, '0x'))));
      return entity
        ? (ENTITIES[entity] ?? whole)
        : String.fromCharCode(Number.parseInt(percent ?? byte ?? '', 16));
    },
  );
}

/** Without what wraps or quotes a text: line ends, also escaped ones, white space, backslashes, colours, and UTF-16's zeros. */
function bare(text: string): string {
  // eslint-disable-next-line no-control-regex -- those are what it removes
  return text.replace(/\x1b\[[\d;]{0,20}m|\\+[nrt]?|[\0\t\n\r ]+/g, '');
}

interface Needle {
  variable: string;
  exact: string[];
  bare: string[];
}

function makeNeedle({ variable, value }: Secret): Needle {
  const spelled = listSpellings(value);
  // Base64 again, as when a header is inside an attachment; and a URL's form, where a space is a plus.
  const twice = spelled.filter((text) => /^[\w+/-]+$/.test(text)).flatMap(listSpellings);
  const wide = Buffer.from(value, 'utf16le');
  // Base64 of UTF-16 is how PowerShell passes a command.
  const exact = [...new Set([...spelled, ...twice, ...base64Cores(wide), value.replaceAll(' ', '+')])].map(
    toLatin1,
  );
  return {
    variable,
    exact: [...exact, wide.toString('latin1'), Buffer.from(wide).swap16().toString('latin1')],
    bare: [...new Set(spelled.map((text) => bare(toLatin1(text))))].filter((text) => text.length >= 6),
  };
}

/** Finds secrets in a stream. It keeps enough of each chunk's end for a match across two. */
export class Matcher {
  readonly #needles: Needle[];
  readonly #overlap: number;

  constructor(secrets: readonly Secret[]) {
    this.#needles = secrets.map(makeNeedle);
    this.#overlap =
      WIDEST_ESCAPE * Math.max(512, ...secrets.map(({ value }) => 2 * Buffer.byteLength(value)));
  }

  variablesIn(text: string): string[] {
    const unescaped = unescape(unescape(text));
    const views = unescaped === text ? [text] : [text, unescaped];
    const bared = views.map(bare);
    const holds = (texts: string[], needles: string[]): boolean =>
      texts.some((view) => needles.some((needle) => view.includes(needle)));
    return this.#needles
      .filter((needle) => holds(views, needle.exact) || holds(bared, needle.bare))
      .map(({ variable }) => variable);
  }

  /** Returns a function that takes the chunks of one stream in turn. */
  follow(): (chunk: string) => string[] {
    let carried = '';
    return (chunk) => {
      const window = carried + chunk;
      carried = window.slice(-this.#overlap);
      return this.variablesIn(window);
    };
  }
}
