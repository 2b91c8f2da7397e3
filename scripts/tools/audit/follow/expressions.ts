// GitHub's expressions, by GitHub's own evaluator, with one more value: `undefined` is what only a run can know.
import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import type { Logical } from '@actions/expressions/ast';
import { truthy } from '@actions/expressions/result';
import { isUnknown, UNKNOWN } from '../repo/paths.ts';

/** A context that is missing is unknown. So is a missing field, except in those that are known in full. */
export type Contexts = Record<string, unknown>;
const KNOWN_IN_FULL = ['matrix', 'inputs'];
const CONTEXTS = 'github env vars job jobs steps runner secrets strategy matrix needs inputs'.split(' ');

/** The evaluator has no unknown value, so to read one ends the evaluation. */
function giveUp(): never {
  throw new Error('This value is known only at run time.');
}

/** Gives nothing for what is unknown, and for an expression that GitHub would refuse. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

// The audit always asks whether a step runs while all is well.
const STATUS = { always: true, success: true, failure: false, cancelled: false };
const FUNCTIONS = [
  ...Object.entries(STATUS).map(([name, value]) => ({ name, call: () => new data.BooleanData(value) })),
  { name: 'hashfiles', call: giveUp },
].map((one) => ({ ...one, minArgs: 0, maxArgs: Infinity }));

function toData(value: unknown, complete: boolean): data.ExpressionData {
  if (value === undefined || (typeof value === 'string' && isUnknown(value))) return giveUp();
  if (Array.isArray(value)) return new data.Array(...value.map((item) => toData(item, complete)));
  if (typeof value === 'object' && value) return new PartialObject(value, complete);
  return data.reviver('', value);
}

/** An object of which some fields are unknown. Unless it is `complete`, it may have more than it shows. */
class PartialObject extends data.Dictionary {
  readonly #fields: [string, unknown][];
  readonly #complete: boolean;

  constructor(fields: object, complete: boolean) {
    super();
    this.#fields = Object.entries(fields);
    this.#complete = complete;
  }

  override get(key: string): data.ExpressionData {
    const field = this.#fields.find(([name]) => name.toLowerCase() === key.toLowerCase());
    if (field) return toData(field[1], this.#complete || KNOWN_IN_FULL.includes(field[0]));
    return this.#complete ? new data.Null() : giveUp();
  }

  override pairs(): { key: string; value: data.ExpressionData }[] {
    return this.#complete ? this.#fields.map(([key]) => ({ key, value: this.get(key) })) : giveUp();
  }

  override values(): data.ExpressionData[] {
    return this.pairs().map(({ value }) => value);
  }
}

class PartialEvaluator extends Evaluator {
  /** `unknown || true` is true, and `unknown && false` is false. */
  override visitLogical({ operator, args }: Logical): data.ExpressionData {
    const decisive = operator.lexeme === '||';
    const result = args
      .map((arg) => attempt(() => arg.accept(this)))
      .reduce((left, right) => {
        if (left) return truthy(left) === decisive ? left : right;
        return right instanceof data.BooleanData && right.value === decisive ? right : undefined;
      });
    return result ?? giveUp();
  }
}

function evaluate(source: string, contexts: Contexts): unknown {
  return attempt((): unknown => {
    const tree = new Parser(new Lexer(source).lex().tokens, CONTEXTS, FUNCTIONS).parse();
    const functions = new Map(FUNCTIONS.map((one) => [one.name, one]));
    const result = new PartialEvaluator(tree, new PartialObject(contexts, false), functions).evaluate();
    return JSON.parse(JSON.stringify(result, data.replacer));
  });
}

export function toText(value: unknown): string {
  if (value === undefined) return UNKNOWN;
  return typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
}

const EMBEDDED = /\$\{\{(.*?)\}\}/gs;

export function interpolate(text: string, contexts: Contexts): string {
  return text.replace(EMBEDDED, (_, source: string) => toText(evaluate(source, contexts)));
}

/** A YAML value. One that is a single expression keeps that expression's type. */
export function resolveValue(value: unknown, contexts: Contexts): unknown {
  if (typeof value !== 'string') return value;
  const [first] = value.matchAll(EMBEDDED);
  return first?.[0] === value.trim() ? evaluate(first[1] ?? '', contexts) : interpolate(value, contexts);
}

/** An `if`, in which the braces are optional. */
function holds(condition: unknown, contexts: Contexts): boolean | undefined {
  const bare = typeof condition === 'string' && !condition.includes('${{');
  const value = bare ? evaluate(condition, contexts) : resolveValue(condition, contexts);
  return isUnknown(toText(value)) ? undefined : Boolean(value);
}

/** Conditions that somebody has to switch on. Others that cannot be decided, such as "is no draft", count as met. */
const OPT_IN = /\blabels?\b|\b(vars|secrets|env)\./;

/** Whether an `if` lets its job or step run, or why that cannot be said. `ordinary` holds usual values of `github`. */
export function runsIf(condition: unknown, contexts: Contexts, ordinary: object[]): boolean | string {
  const sure = holds(condition ?? true, contexts);
  if (sure !== undefined) return sure;
  const usual = ordinary.map((run) =>
    holds(condition, { ...contexts, github: { ...(contexts.github as object), ...run } }),
  );
  if (usual.includes(true)) return true;
  const text = toText(condition);
  const computed =
    /\bmatrix\./.test(text) && Object.values(contexts.matrix ?? [undefined]).includes(undefined);
  const rare = usual.length > 0 && !usual.includes(undefined);
  return rare || computed || OPT_IN.test(text) ? `it depends on "${text}"` : true;
}
