// Shell words, expanded as far as the repository's files and the known variables allow.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parse, type Word, type WordPart } from 'unbash';
import { literalGlob } from '../../../../drivers/core/text.ts';
import { absolute, isUnknown, matcher, relative, resolve, ROOT, UNKNOWN } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';

export interface Variables {
  repo: Repo;
  cwd: string;
  /** A list, such as "$@" or an array, is held with `BREAK` between its items. */
  env: Record<string, string>;
}

export const BREAK = '\uE001';
/** Set among the variables by `shopt -s globstar`. */
export const GLOBSTAR = ' globstar';
/** Marks the characters of a glob that were not quoted. */
const ACTIVE = '\uE002';

/** The few commands whose output scripts use to find their way. */
function substituteCommand(
  part: Extract<WordPart, { type: 'CommandExpansion' }>,
  variables: Variables,
): string {
  const [statement, ...more] = part.script?.commands ?? [];
  if (!statement || more.length > 0) return UNKNOWN;
  const { command } = statement;
  let { cwd } = variables;
  for (const node of command.type === 'AndOr' ? command.commands : [command]) {
    if (node.type !== 'Command' || !node.name) break;
    const args = node.args.flatMap((arg) => (arg.type === 'Word' ? expand(arg, { ...variables, cwd }) : []));
    const operands = args.filter((arg) => !arg.startsWith('-'));
    const [first = '.'] = operands;
    const name = node.name.value;
    if (name === 'cd') cwd = resolve(cwd, first);
    else if (name === 'pwd') return absolute(cwd);
    else if (isUnknown(first)) break;
    else if (name === 'dirname' || name === 'basename') return posix[name](first);
    else if (name === 'realpath' || name === 'readlink') return absolute(resolve(cwd, first));
    else if (name === 'git' && args.includes('--show-toplevel')) return ROOT;
    else if (name === 'echo' || (name === 'ls' && args.includes('-d'))) return operands.join(' ');
    else if (name === 'ls' && operands.length < 2)
      return expandGlob('*', { ...variables, cwd: resolve(cwd, first) }).join(' ');
    else break;
  }
  return UNKNOWN;
}

function parameter(part: Extract<WordPart, { type: 'ParameterExpansion' }>, variables: Variables): string {
  const value = variables.env[part.parameter === 'BASH_SOURCE' ? '0' : part.parameter];
  const { operation, index, prefix } = part;
  if (prefix) return UNKNOWN;
  if (operation?.type === 'Default' && /[-=]/.test(operation.operator))
    return value ? value : expandText(operation.operand, variables);
  if (operation?.type === 'Remove' && value) {
    if (operation.operator === '%' && operation.operand.text === '/') return value.replace(/\/$/, '');
    if (operation.operator === '##' && operation.operand.text === '*/') return value.replace(/.*\//, '');
  }
  if (operation || value === undefined) return UNKNOWN;
  return index && !/^[@*]$/.test(index.text) ? (value.split(BREAK)[Number(index.text)] ?? UNKNOWN) : value;
}

function partText(part: WordPart, variables: Variables, quoted: boolean): string {
  const fields = (text: string): string =>
    quoted ? text : text.replace(/\s+/g, BREAK).replace(/[*?]/g, `${ACTIVE}$&`);
  switch (part.type) {
    case 'Literal':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
      return part.parts.map((inner) => partText(inner, variables, true)).join('');
    case 'Glob':
    case 'ExtendedGlob':
    case 'BraceExpansion':
      return part.text.includes('$') ? UNKNOWN : ACTIVE + part.text;
    case 'SimpleExpansion':
      return fields(
        part.text === '$PWD' ? absolute(variables.cwd) : (variables.env[part.text.slice(1)] ?? UNKNOWN),
      );
    case 'ParameterExpansion':
      return fields(parameter(part, variables));
    case 'CommandExpansion':
      return fields(substituteCommand(part, variables));
    default:
      return UNKNOWN;
  }
}

const joined = (word: Word, variables: Variables, quoted: boolean): string =>
  word.parts?.map((part) => partText(part, variables, quoted)).join('') ?? word.value;

/** A word as the value of an assignment: neither split nor globbed. */
export const expandText = (word: Word, variables: Variables): string =>
  joined(word, variables, true).replaceAll(ACTIVE, '');

function expandGlob(pattern: string, { repo, cwd }: Variables): string[] {
  const slash = pattern.endsWith('/') ? '/' : '';
  const glob = resolve(literalGlob(cwd), pattern);
  const matches = matcher([glob]);
  const prefix = /^[^*?[{(\\!@+]*/.exec(glob)?.[0] ?? '';
  return [...repo.dirs, ...(slash ? [] : repo.files)]
    .filter((file) => file.startsWith(prefix) && matches(file) && !posix.basename(file).startsWith('.'))
    .map((file) => (pattern.startsWith('/') ? absolute(file) : relative(cwd, file)) + slash)
    .sort();
}

function braces(text: string): string[] {
  const [whole, inner] = new RegExp(`${ACTIVE}\\{([^{}]*,[^{}]*)\\}`).exec(text) ?? [];
  return whole && inner ? inner.split(',').flatMap((one) => braces(text.replace(whole, () => one))) : [text];
}

export function expand(word: Word, variables: Variables): string[] {
  const fields = joined(word, variables, false).split(BREAK).filter(Boolean).flatMap(braces);
  return fields.flatMap((field) => {
    const text = field.replaceAll(ACTIVE, '');
    if (text === field || isUnknown(text + variables.cwd) || !picomatch.scan(text).isGlob) return [text];
    // Without globstar, which neither sh nor a workflow's bash has, ** is one folder.
    const found = expandGlob(variables.env[GLOBSTAR] ? text : text.replace(/\*\*+/g, '*'), variables);
    return found.length > 0 ? found : [text];
  });
}

/** A pattern of `case` or `[[`, in which * crosses slashes. */
export const fits = (text: string, pattern: string): boolean =>
  pattern === '*' || pattern === text || matcher([pattern.replaceAll('/', ':')])(text.replaceAll('/', ':'));

/** The words of a plain `[ … ]`. */
function testWords(clause: string, variables: Variables): string[] {
  const test = /^\[\[? (.*) \]\]?;?\s*$/.exec(clause)?.[1];
  const command = test ? parse(`: ${test}`).commands[0]?.command : undefined;
  if (command?.type !== 'Command') return [];
  return command.args.map((word) => (word.type === 'Word' ? expandText(word, variables) : UNKNOWN));
}

/** Whether a clause tests text that only a run knows, such as a secret. Files and numbers are no switches. */
export function isSwitch(clause: string, variables: Variables): boolean {
  const words = testWords(clause, variables);
  return words.some(isUnknown) && (words.length === 1 || words.some((word) => /^(-[nz]|[!=]?=)$/.test(word)));
}

/** The outcome of a plain `[ … ]`, where it can be known. */
export function decide(clause: string, variables: Variables): boolean | undefined {
  if (/^(true|false);?\s*$/.test(clause)) return clause.startsWith('true');
  const words = testWords(clause, variables);
  const [first = '', second = '', third = ''] = words;
  if (words.some(isUnknown)) return undefined;
  if (words.length === 2 && /^-[nz]$/.test(first)) return (second === '') === (first === '-z');
  if (words.length === 3 && /^[!=]?=$/.test(second)) return fits(first, third) !== (second === '!=');
  // Any other file may be made by an earlier step.
  if (words.length === 2 && /^-[ef]$/.test(first) && second.endsWith('/package.json'))
    return variables.repo.files.has(resolve(variables.cwd, second));
  return undefined;
}
