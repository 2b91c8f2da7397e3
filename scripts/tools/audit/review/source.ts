// The source of one test: all in its file that decides what it does, and none of the tests beside it.
import type { Node } from '@babel/types';
import { sha256 } from '../../../../drivers/core/files.ts';
import { readText } from '../repo/documents.ts';
import { memoize } from '../repo/memoize.ts';
import { dottedName, HOOK, isCall, parseCode, walk } from '../repo/syntax.ts';
import { findTests, sourceText, type Declaration, type ParsedTest } from './declarations.ts';

const SET_UP = /^((vi|jest)\.(mock|doMock|useFakeTimers)|test\.use|test\.describe\.configure)$/;

const listStatements = (node: Node): Node[] =>
  node.type === 'Program' || node.type === 'BlockStatement' ? node.body : [];

function listNames(node: Node): string[] {
  const names: string[] = [];
  walk(node, (inner, parents) => {
    const parent = parents.at(-1);
    const isField =
      (parent?.type === 'MemberExpression' && parent.property === inner && !parent.computed) ||
      (parent?.type === 'ObjectProperty' && parent.key === inner && !parent.computed);
    if ((inner.type === 'Identifier' || inner.type === 'JSXIdentifier') && !isField) names.push(inner.name);
  });
  return names;
}

/** The functions, classes and variables that the scopes around a test define. An inner one hides an outer one. */
export function findDefinitions({ parents }: ParsedTest): Map<string, Node> {
  const definitions = new Map<string, Node>();
  for (const outer of parents.flatMap(listStatements)) {
    const statement = outer.type === 'ExportNamedDeclaration' ? outer.declaration : outer;
    if ((statement?.type === 'FunctionDeclaration' || statement?.type === 'ClassDeclaration') && statement.id)
      definitions.set(statement.id.name, statement);
    for (const variable of statement?.type === 'VariableDeclaration' ? statement.declarations : [])
      for (const name of variable.id.type === 'Identifier' ? [variable.id.name] : listNames(variable.id))
        definitions.set(name, variable);
  }
  return definitions;
}

/** What a node around the test adds to it: hooks and mocks, the rows of a loop, a condition, a `.skip`. */
function listContext(parent: Node): Node[] {
  if (isCall(parent)) return [parent.callee];
  if (parent.type === 'ForOfStatement' || parent.type === 'ForInStatement') return [parent.right];
  if (parent.type === 'IfStatement') return [parent.test];
  return listStatements(parent).filter((statement) => {
    const name = statement.type === 'ExpressionStatement' ? dottedName(statement.expression) : '';
    return HOOK.test(name) || SET_UP.test(name);
  });
}

function readSource(text: string, test: ParsedTest): string {
  const definitions = findDefinitions(test);
  const parts = new Set<Node>([test.node, ...test.parents.flatMap(listContext)]);
  // A set's loop also visits what is added on the way, so this follows helpers of helpers.
  for (const part of parts)
    for (const name of listNames(part)) {
      const definition = definitions.get(name);
      if (definition && !test.parents.includes(definition)) parts.add(definition);
    }
  return [...parts].map((part) => sourceText(text, part)).join('\n');
}

/** The tests of a file, and its text with the line ends that git stores. A file that is gone has no tests. */
export function parseTests(root: string, file: string): { text: string; tests: ParsedTest[] } | SyntaxError {
  const text = (readText(root, file) ?? '').replace(/\r\n?/g, '\n');
  const program = parseCode(file, text);
  return program instanceof SyntaxError ? program : { text, tests: findTests(file, text, program) };
}

export type TestName = Pick<Declaration, 'file' | 'title' | 'occurrence'>;

export interface TestSource extends ParsedTest {
  source: string;
  sourceHash: string;
}

/** Finds a test as it is today, or says why it is not there. Each file is parsed once. */
export function sourceReader(root: string): (name: TestName) => TestSource | string {
  const parse = memoize((file: string) => parseTests(root, file));
  return ({ file, title, occurrence }) => {
    const parsed = parse(file);
    if (parsed instanceof SyntaxError) return `its file does not parse: ${parsed.message}`;
    const test = parsed.tests.find(
      ({ declaration: one }) => one.title === title && one.occurrence === occurrence,
    );
    if (!test) return 'the test was renamed, moved or deleted';
    const source = readSource(parsed.text, test);
    return { ...test, source, sourceHash: sha256(source) };
  };
}
