import { memoize } from '../repo/memoize.ts';

export interface Flags {
  /** The arguments that are not flags. */
  words: string[];
  /** What follows `--`, or all from the word at which reading stopped. */
  rest: string[];
  /** All that comes before `rest`, as it was given. */
  read: string[];
  has(...names: string[]): boolean;
  all(...names: string[]): string[];
  get(...names: string[]): string | undefined;
}

/** A pattern for any of some names, which have spaces between them and may be patterns. */
export const toPattern = memoize((names: string) => new RegExp(`^(${names.split(/\s+/).join('|')})$`));

/**
 * Reads another program's arguments. `valued` names the flags that take the next word as their value. Reading ends at
 * the first word for which `stop` holds.
 */
export function readFlags(args: readonly string[], valued: string, stop?: (word: string) => boolean): Flags {
  const rest = [...args];
  const words: string[] = [];
  const given: [string, string][] = [];
  for (let arg = rest.shift(); arg !== undefined && arg !== '--'; arg = rest.shift()) {
    const [, name, value] = /^--?([^=]+)(?:=(.*))?$/s.exec(arg) ?? [];
    if (name) {
      const takesNext = toPattern(valued).test(name) && !rest[0]?.startsWith('-');
      given.push([name, value ?? (takesNext ? rest.shift() : undefined) ?? '']);
    } else if (stop?.(arg)) {
      rest.unshift(arg);
      break;
    } else words.push(arg);
  }
  const all = (...names: string[]): string[] =>
    given.filter(([name]) => names.includes(name)).map(([, value]) => value);
  return {
    words,
    rest,
    read: args.slice(0, args.length - rest.length),
    all,
    has: (...names) => all(...names).some((value) => value !== 'false'),
    get: (...names) => all(...names).at(-1),
  };
}

/** Reads only the leading flags. The first other word starts a command, which is left in `rest`. */
export const splitAtCommand = (args: string[], valued: string): Flags => readFlags(args, valued, () => true);
