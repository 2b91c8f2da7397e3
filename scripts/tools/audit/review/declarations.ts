// The tests that a file declares, as far as its syntax tells.
import type { Node, Program } from '@babel/types';
import { squeezed } from '../../../../drivers/core/text.ts';
import {
  dottedName,
  isCall,
  isFunction,
  readImports,
  startLine,
  TEST,
  walk,
  type Call,
} from '../repo/syntax.ts';

/** Stands for the part of a title that is known only at run time. */
export const HOLE = '…';

export interface Declaration {
  file: string;
  line: number;
  endLine: number;
  /** The titles of its suites and its own, as they are written. */
  title: string;
  /** Counts from 1 among the tests of this file that have this title. */
  occurrence: number;
  /** The title with a `HOLE` for each placeholder and expression. */
  pattern: string;
  /** False for a test that is only planned, such as `test.todo`. */
  hasBody: boolean;
}

/** A declaration with its syntax, which is too large to keep for every test of a monorepo. */
export interface ParsedTest {
  declaration: Declaration;
  node: Call;
  parents: Node[];
  skipped: boolean;
}

const SUITE = /^[fx]?(describe|suite)\b|\.describe\b/;
const SKIPPED = /^x|\.(skip|todo)\b(?!If)/;
const TABLE_PLACEHOLDER = /%[sdifjoOp#$%]|\$[\w#]+(\.\w+)*/g;

export const sourceText = (text: string, { start, end }: Node): string => text.slice(start ?? 0, end ?? 0);

const isText = (node?: Node): boolean =>
  node?.type === 'StringLiteral' ||
  node?.type === 'TemplateLiteral' ||
  (node?.type === 'BinaryExpression' && isText(node.left));

function spell(node: Node, unknown: (expression: Node) => string): string {
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return spell(node.left, unknown) + spell(node.right, unknown);
  if (node.type !== 'TemplateLiteral') return unknown(node);
  const parts = node.expressions.map(unknown);
  return node.quasis.map(({ value }, index) => `${value.cooked ?? ''}${parts[index] ?? ''}`).join('');
}

/** Gives a call the runner's own name, through `import { test as base }`, `test.extend` and `ok ? it : it.skip`. */
function nameResolver(program: Program): (callee: Node) => string {
  const aliases = new Map<string, string>();
  for (const [local, origin] of readImports(program)) {
    const name = /#(it|test|describe|suite)$/.exec(origin)?.[1];
    if (name) aliases.set(local, name);
  }
  const resolve = (node: Node): string => {
    if (node.type === 'ConditionalExpression') return resolve(node.consequent).replace(/\.skip$/, '');
    return dottedName(node)
      .replace(/^[\w$]+/, (head) => aliases.get(head) ?? head)
      .replace(/^(mergeTests|base\w*\.extend)$/, 'test')
      .replace(/^context\b/, 'describe')
      .replace(/\.(extend|fail)\b/g, '')
      .replace(/\.fixme\b/, '.skip');
  };
  walk(program, (node) => {
    if (node.type !== 'VariableDeclarator' || node.id.type !== 'Identifier' || !node.init) return;
    const name = resolve(node.init);
    if (TEST.test(name)) aliases.set(node.id.name, name);
  });
  return resolve;
}

/** Playwright's `test.skip(condition, reason)` and the first call of `test.each(rows)(…)` declare nothing. */
function declares(node: Call, parent?: Node): boolean {
  const [title, ...rest] = node.arguments;
  if (isCall(parent) && parent.callee === node) return false;
  return !isFunction(title) && (rest.some(isFunction) || (isText(title) && !rest.some(isText)));
}

export function findTests(file: string, text: string, program: Program): ParsedTest[] {
  const resolve = nameResolver(program);
  const scopes = new Map<Node, { title: string; pattern: string; skipped: boolean }>();
  const seen = new Map<string, number>();
  const tests: ParsedTest[] = [];
  walk(program, (node, parents) => {
    if (!isCall(node) || !node.arguments[0]) return;
    const name = resolve(node.callee);
    if (!TEST.test(name) || name.startsWith('bench') || !declares(node, parents.at(-1))) return;
    const hasBody = node.arguments.slice(1).some(({ type }) => type !== 'ObjectExpression');
    // `t.test('text')` is also how a regular expression is tried.
    if (name === 't.test' && !hasBody) return;
    const pattern = spell(node.arguments[0], () => HOLE);
    scopes.set(node, {
      title: squeezed(spell(node.arguments[0], (part) => `\${${sourceText(text, part)}}`)),
      pattern: /\.(each|for)\b/.test(name) ? pattern.replace(TABLE_PLACEHOLDER, HOLE) : pattern,
      skipped: SKIPPED.test(name),
    });
    if (SUITE.test(name)) return;
    const path = [...parents, node].flatMap((one) => scopes.get(one) ?? []);
    const title = path.map((scope) => scope.title).join(' > ');
    const occurrence = (seen.get(title) ?? 0) + 1;
    seen.set(title, occurrence);
    const declaration = {
      file,
      line: startLine(node),
      endLine: node.loc?.end.line ?? 1,
      title,
      occurrence,
      pattern: path.map((scope) => scope.pattern).join(' > '),
      hasBody,
    };
    tests.push({ declaration, node, parents: [...parents], skipped: path.some(({ skipped }) => skipped) });
  });
  return tests;
}
