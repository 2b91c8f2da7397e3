// The value of a config file, as far as it can be had without running it. What cannot is `OPEN`.
import { posix } from 'node:path';
import type { Node, Program } from '@babel/types';
import type { Position } from './documents.ts';
import { absolute, resolve } from './paths.ts';
import type { Repo } from './repo.ts';
import { readImports, isCall, isFunction, startLine, dottedName, type Call } from './syntax.ts';

export const OPEN = Symbol('not static');

/** An object. It is `open` if something unknown was spread into it, so that a field it lacks may yet be set. */
export class Fields extends Map<string, { value: unknown; at: Position }> {
  open = false;
}

export function field(object: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => {
    if (!(value instanceof Fields)) return value === OPEN ? OPEN : undefined;
    return value.has(key) ? value.get(key)?.value : value.open ? OPEN : undefined;
  }, object);
}

/** The strings of a list, or a lone one as a list. */
export const texts = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');

/** Vite's mergeConfig: objects are merged and lists joined. */
export function merge(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...(base as unknown[]), ...(over as unknown[])];
  if (!(over instanceof Fields) || !(base instanceof Fields)) return over ?? base;
  const merged = new Fields(base);
  for (const [key, { value, at }] of over) merged.set(key, { value: merge(base.get(key)?.value, value), at });
  merged.open = base.open || over.open;
  return merged;
}

export const VITEST_DEFAULTS = {
  include: ['**/*.{test,spec}.?(c|m)[jt]s?(x)'],
  exclude: ['**/node_modules/**', '**/.git/**'],
};

const EXTENSIONS = ['ts', 'mts', 'js', 'mjs'];
const CONSTANTS = Object.entries({
  undefined,
  Infinity,
  defaultInclude: VITEST_DEFAULTS.include,
  defaultExclude: VITEST_DEFAULTS.exclude,
  'configDefaults.include': VITEST_DEFAULTS.include,
  'configDefaults.exclude': VITEST_DEFAULTS.exclude,
});

/** One of two values that the environment chooses between: a limit is held to the larger. */
const either = (a: unknown, b: unknown): unknown => {
  const numbers = [a, b].filter((value) => typeof value === 'number');
  return numbers.length > 0 && ![a, b].includes(OPEN) ? Math.max(...numbers) : OPEN;
};

type Evaluate = (node?: Node | null) => unknown;

/** Evaluates nodes of one file. With `repo`, it follows relative imports. */
export function evaluator(file: string, program: Program, repo?: Repo, chain: string[] = []): Evaluate {
  const here = absolute(file);
  // "import.meta" has no dotted name, so its fields start with the dot.
  const known = new Map<string, unknown>([
    ...CONSTANTS,
    ...['__filename', '.url'].map((name) => [name, here] as const),
    ...['__dirname', '.dirname'].map((name) => [name, posix.dirname(here)] as const),
  ]);
  const constants = new Map<string, Node | null | undefined>();
  for (const statement of program.body) {
    const inner = statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    for (const { id, init } of inner?.type === 'VariableDeclaration' ? inner.declarations : [])
      constants.set(dottedName(id), init);
  }
  const pending = new Set<string>();

  function imported(source: string, name: string): unknown {
    const base = resolve(posix.dirname(file), source);
    const candidates = [base, base.replace(/js$/, 'ts'), ...EXTENSIONS.map((end) => `${base}.${end}`)];
    const target = source.startsWith('.') && candidates.find((one) => repo?.text(one) !== undefined);
    return target && repo ? exported(repo, target, name, [...chain, file]) : OPEN;
  }

  function identifier(name: string): unknown {
    if (known.has(name)) return known.get(name);
    const [source, member] = readImports(program).get(name)?.split('#') ?? [];
    if (source && member) return imported(source, member);
    if (pending.has(name)) return OPEN;
    pending.add(name);
    const value = evaluate(constants.get(name));
    pending.delete(name);
    return value;
  }

  function call(node: Call | Extract<Node, { type: 'NewExpression' }>): unknown {
    const name = dottedName(node.callee).replace(/^(path|posix|url)\./, '');
    const args = node.arguments.map(evaluate);
    if (/^(define(Config|Project|Workspace)|mergeConfig)$/.test(name))
      return args.includes(OPEN) && args.length > 1 ? opened(args) : args.reduce(merge, undefined);
    if (!args.every((arg) => typeof arg === 'string')) return OPEN;
    const [first = '', second = ''] = args;
    if (name === 'require') return imported(first, 'default');
    if (name === 'fileURLToPath') return first;
    if (name === 'dirname') return posix.dirname(first);
    if (name === 'URL') return posix.join(posix.dirname(second), first);
    return name === 'join' || name === 'resolve' ? posix.join(...args) : OPEN;
  }

  function object(node: Extract<Node, { type: 'ObjectExpression' }>): Fields {
    const fields = new Fields();
    for (const item of node.properties) {
      if (item.type === 'SpreadElement') {
        const spread = evaluate(item.argument);
        if (spread instanceof Fields) for (const [key, entry] of spread) fields.set(key, entry);
        fields.open ||= spread instanceof Fields ? spread.open : spread === OPEN;
      } else {
        const value = item.type === 'ObjectProperty' ? evaluate(item.value) : OPEN;
        fields.set(dottedName(item.key), { value, at: { file, line: startLine(item) } });
      }
    }
    return fields;
  }

  function evaluate(node?: Node | null): unknown {
    if (!node) return OPEN;
    if (isCall(node) || node.type === 'NewExpression') return call(node);
    if (isFunction(node)) {
      const statements = node.body.type === 'BlockStatement' ? node.body.body : [];
      return evaluate(statements.find((one) => one.type === 'ReturnStatement')?.argument ?? node.body);
    }
    switch (node.type) {
      case 'StringLiteral':
      case 'NumericLiteral':
      case 'BooleanLiteral':
        return node.value;
      case 'RegExpLiteral':
        try {
          return new RegExp(node.pattern, node.flags.replace(/[gy]/g, ''));
        } catch {
          return OPEN;
        }
      case 'TemplateLiteral': {
        const values = node.expressions.map(evaluate);
        if (!values.every((value) => typeof value === 'string')) return OPEN;
        return node.quasis.map(({ value }, index) => `${value.cooked ?? ''}${values[index] ?? ''}`).join('');
      }
      case 'Identifier':
        return identifier(node.name);
      case 'MemberExpression':
        return known.get(dottedName(node)) ?? field(evaluate(node.object), dottedName(node.property)) ?? OPEN;
      case 'ObjectExpression':
        return object(node);
      case 'ArrayExpression':
        return node.elements.flatMap((item) =>
          item?.type === 'SpreadElement' ? evaluate(item.argument) : [evaluate(item)],
        );
      case 'BinaryExpression': {
        const [a, b] = [evaluate(node.left), evaluate(node.right)];
        if (typeof a !== 'number' || typeof b !== 'number') return OPEN;
        const results: Record<string, number> = { '*': a * b, '+': a + b, '-': a - b, '/': a / b };
        return results[node.operator] ?? OPEN;
      }
      case 'ConditionalExpression': {
        const [yes, no] = [evaluate(node.consequent), evaluate(node.alternate)];
        // The patterns that count are those that a workflow gets.
        return Array.isArray(yes) && dottedName(node.test) === 'process.env.CI' ? yes : either(yes, no);
      }
      case 'LogicalExpression':
        return either(undefined, evaluate(node.right));
      case 'TSAsExpression':
      case 'TSSatisfiesExpression':
        return evaluate(node.expression);
      default:
        return OPEN;
    }
  }
  return evaluate;
}

/** What is known of a merge with something unknown. */
function opened(parts: unknown[]): unknown {
  const merged = parts.filter((part) => part !== OPEN).reduce(merge, new Fields());
  for (const level of [merged, field(merged, 'test')]) if (level instanceof Fields) level.open = true;
  return merged;
}

export function exported(repo: Repo, file: string, name = 'default', chain: string[] = []): unknown {
  const program = chain.includes(file) ? undefined : repo.program(file);
  if (!program) return OPEN;
  const evaluate = evaluator(file, program, repo, chain);
  if (name !== 'default') return evaluate({ type: 'Identifier', name });
  for (const node of program.body) {
    if (node.type === 'ExportDefaultDeclaration') return evaluate(node.declaration);
    const expression = node.type === 'ExpressionStatement' ? node.expression : undefined;
    if (expression?.type === 'AssignmentExpression' && dottedName(expression.left) === 'module.exports')
      return evaluate(expression.right);
  }
  return OPEN;
}
