import { Lexer, parseDocument, Parser, type Document, type SchemaOptions } from 'yaml';
import { errorMessage } from './errors.ts';

/** Less than for JSON, since this parser needs more stack for each level. */
const LIMIT = 500;
const TOO_DEEP = `nested deeper than the limit of ${LIMIT} levels`;

type ParsedYaml =
  { ok: true; value: unknown; document: Document } | { ok: false; why: string; line: number; column: number };

/** The offset at which the text gets too deep. It stops there, and needs no recursion. */
function findTooDeep(text: string): number | undefined {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMIT + 2) return parser.offset;
  }
  return undefined;
}

/** Aliases make a value deeper than its text, and endless when one lies inside its own anchor. */
function isTooDeep(value: unknown): boolean {
  const collections = (items: unknown[]): object[] =>
    [...new Set(items)].flatMap((item) => (typeof item === 'object' && item ? [item] : []));
  let level = collections([value]);
  for (let depth = 0; depth < LIMIT && level.length > 0; depth++)
    level = collections(level.flatMap((item): unknown[] => Object.values(item)));
  return level.length > 0;
}

export function parseYaml(source: string, options: SchemaOptions = {}): ParsedYaml {
  // YAML takes a lone CR for a line break, and the parser does not.
  const text = source.replaceAll(/\r(?!\n)/g, '\n');
  const refuse = (why: string, offset: number): ParsedYaml => {
    const before = text.slice(0, offset);
    return { ok: false, why, line: before.split('\n').length, column: offset - before.lastIndexOf('\n') };
  };
  const deepAt = findTooDeep(text);
  if (deepAt !== undefined) return refuse(TOO_DEEP, deepAt);
  const document = parseDocument(text, { ...options, prettyErrors: false, logLevel: 'error' });
  const [first] = document.errors;
  if (first) return refuse(`not valid YAML: ${first.message}`, first.pos[0]);
  try {
    const value: unknown = document.toJS({ maxAliasCount: 10_000 });
    return isTooDeep(value) ? refuse(TOO_DEEP, 0) : { ok: true, value, document };
  } catch (error) {
    if (error instanceof RangeError) return refuse(TOO_DEEP, 0);
    const alias = /: (\S+)$/.exec(errorMessage(error))?.[1] ?? '';
    return refuse(`not valid YAML: ${errorMessage(error)}`, Math.max(0, text.indexOf(`*${alias}`)));
  }
}
