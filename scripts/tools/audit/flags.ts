export interface Flags {
  /** What is no flag. */
  words: string[];
  /** What follows `--`, or the word at which reading stopped. */
  rest: string[];
  has(...names: string[]): boolean;
  all(...names: string[]): string[];
  get(...names: string[]): string | undefined;
}

/**
 * Reads another program's arguments. `valued` matches the flags that take the next word as their value. All
 * from the first word for which `stop` holds is left in `rest`.
 */
export function readFlags(
  args: readonly string[],
  valued: RegExp,
  stop: (words: string[]) => boolean = () => false,
): Flags {
  const rest = [...args];
  const words: string[] = [];
  const given: [string, string][] = [];
  for (let arg = rest.shift(); arg !== undefined && arg !== '--'; arg = rest.shift()) {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name)
      given.push([
        name,
        value ?? (valued.test(name) && !rest[0]?.startsWith('-') ? rest.shift() : undefined) ?? '',
      ]);
    else if (stop([...words, arg])) {
      rest.unshift(arg);
      break;
    } else words.push(arg);
  }
  const all = (...names: string[]): string[] =>
    given.filter(([name]) => names.includes(name)).map(([, value]) => value);
  return {
    words,
    rest,
    all,
    has: (...names) => all(...names).some((value) => value !== 'false'),
    get: (...names) => all(...names).at(-1),
  };
}

/** A pattern for `readFlags`, from names with spaces between them. */
export const oneOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`);
