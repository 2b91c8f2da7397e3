// GitHub's expression language, with one more value: `undefined` is what only a run can know.
import { isUnknown, UNKNOWN } from './paths.ts';

/** A context that is missing is unknown. So is a missing field, except in those that are known in full. */
export type Contexts = Record<string, unknown>;
const COMPLETE = /^(matrix|inputs)$/;

const TOKEN = /'(?:[^']|'')*'|-?\d[\w.]*|[\w-]+|[=!<>]=|&&|\|\||\S/g;
const LEVELS = [['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>=']];
const CONSTANTS: Record<string, unknown> = { true: true, false: false, null: null };

export function toText(value: unknown): string {
  if (value === undefined) return UNKNOWN;
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

const lower = (value: unknown): string => toText(value).toLowerCase();
const known = (value: unknown): unknown =>
  typeof value === 'string' && isUnknown(value) ? undefined : value;

function operate(operator: string, left: unknown, right: unknown): unknown {
  if (operator === '&&' || operator === '||') {
    const decides = (value: unknown): boolean =>
      value !== undefined && Boolean(value) === (operator === '||');
    if (left === undefined) return right === (operator === '||') ? right : undefined;
    return decides(left) ? left : right;
  }
  if (left === undefined || right === undefined) return undefined;
  const texts = typeof left === 'string' && typeof right === 'string';
  const [a, b] = texts ? [lower(left), lower(right)] : [Number(left), Number(right)];
  return { '==': a === b, '!=': a !== b, '<': a < b, '<=': a <= b, '>': a > b, '>=': a >= b }[operator];
}

function call(name: string, args: unknown[]): unknown {
  // The question is always whether a step runs while all is well.
  if (args.length === 0) return name === 'always' || name === 'success';
  if (args.includes(undefined)) return undefined;
  const [first, second] = args;
  switch (name) {
    case 'contains':
      return (Array.isArray(first) ? first.map(lower) : lower(first)).includes(lower(second));
    case 'startswith':
      return lower(first).startsWith(lower(second));
    case 'endswith':
      return lower(first).endsWith(lower(second));
    case 'format':
      return toText(first).replace(/\{(\d+)\}/g, (_, index: string) => toText(args[Number(index) + 1]));
    case 'join':
      return [first]
        .flat()
        .map(toText)
        .join(toText(second ?? ','));
    case 'fromjson':
      try {
        return JSON.parse(toText(first));
      } catch {
        return undefined;
      }
  }
  return undefined;
}

function evaluate(source: string, contexts: Contexts): unknown {
  const tokens: string[] = source.match(TOKEN) ?? [];
  const take = (token: string): boolean => tokens[0] === token && Boolean(tokens.shift());

  function binary(level = 0): unknown {
    const operators = LEVELS[level];
    if (!operators) return unary();
    let left = binary(level + 1);
    while (operators.includes(tokens[0] ?? '')) left = operate(tokens.shift() ?? '', left, binary(level + 1));
    return left;
  }
  function listUntil(end: string): unknown[] {
    const items = [];
    while (tokens.length > 0 && !take(end)) if (!take(',')) items.push(binary());
    return items;
  }
  function unary(): unknown {
    if (take('!')) {
      const value = unary();
      return value === undefined ? undefined : !value;
    }
    const token = tokens.shift() ?? '';
    if (token.startsWith("'")) return token.slice(1, -1).replaceAll("''", "'");
    if (/^-?\d/.test(token)) return Number(token);
    if (Object.hasOwn(CONSTANTS, token)) return CONSTANTS[token];
    let value: unknown;
    if (token === '(') [value] = listUntil(')');
    else value = take('(') ? call(token.toLowerCase(), listUntil(')')) : contexts[token];
    while (tokens[0] === '.' || tokens[0] === '[') {
      const key = tokens.shift() === '.' ? tokens.shift() : listUntil(']')[0];
      // Each field of nothing is nothing, and each of no items is no items.
      if (value === null || (Array.isArray(value) && value.length === 0)) continue;
      if (known(value) === undefined || key === undefined || key === '*') value = undefined;
      else {
        const field = Object.entries(value ?? {}).find(([name]) => lower(name) === lower(key));
        value = field ? field[1] : COMPLETE.test(token) ? null : undefined;
      }
    }
    return known(value);
  }
  return binary();
}

const EMBEDDED = /\$\{\{(.*?)\}\}/gs;

export function interpolate(text: string, contexts: Contexts): string {
  return text.replace(EMBEDDED, (_, source: string) => toText(evaluate(source, contexts)));
}

/** A YAML value. One that is a single expression keeps that expression's type. */
export function valueOf(value: unknown, contexts: Contexts): unknown {
  if (typeof value !== 'string') return value;
  const [first] = value.matchAll(EMBEDDED);
  return first?.[0] === value.trim() ? evaluate(first[1] ?? '', contexts) : interpolate(value, contexts);
}

/** An `if`, in which the braces are optional. */
export function holds(condition: unknown, contexts: Contexts): boolean | undefined {
  const bare = typeof condition === 'string' && !condition.includes('${{');
  const value = known(bare ? evaluate(condition, contexts) : valueOf(condition, contexts));
  return value === undefined ? undefined : Boolean(value);
}
