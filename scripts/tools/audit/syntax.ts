import { parse, type ParserPlugin } from '@babel/parser';
import type { CallExpression, Node, OptionalCallExpression, Program } from '@babel/types';

export type Call = CallExpression | OptionalCallExpression;

/** Throws a SyntaxError that has a `loc`. */
export function parseCode(file: string, text: string): Program {
  const plugins: ParserPlugin[] = [
    'decorators-legacy',
    'explicitResourceManagement',
    'deprecatedImportAssert',
  ];
  if (/\.[cm]?tsx?$/.test(file)) plugins.push('typescript');
  else plugins.push('flow');
  // In a .ts file, <T>x is a cast.
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx');
  return parse(text, {
    sourceType: 'module',
    errorRecovery: true,
    attachComment: false,
    allowReturnOutsideFunction: true,
    plugins,
  }).program;
}

const isNode = (value: unknown): value is Node => typeof (value as Partial<Node> | null)?.type === 'string';

/** `parents` runs from the outermost node inwards, and is valid only during the visit. */
export function walk(node: Node, visit: (node: Node, parents: Node[]) => void, parents: Node[] = []): void {
  visit(node, parents);
  parents.push(node);
  for (const key in node) {
    const value: unknown = node[key as keyof Node];
    if (typeof value !== 'object') continue;
    if (isNode(value)) walk(value, visit, parents);
    else if (Array.isArray(value)) for (const item of value) if (isNode(item)) walk(item, visit, parents);
  }
  parents.pop();
}

export const isCall = (node: Node | undefined): node is Call =>
  node?.type === 'CallExpression' || node?.type === 'OptionalCallExpression';

export const isFunction = (
  node: Node | null | undefined,
): node is Extract<Node, { params: unknown; body: Node }> =>
  /^(ArrowFunctionExpression|Function(Expression|Declaration)|(Object|Class)Method)$/.test(node?.type ?? '');

export const lineOf = (node: Node): number => node.loc?.start.line ?? 1;

/** `it.each(rows)` and `page?.waitForTimeout` as dotted names. Calls and casts leave no trace. */
export function nameOf(node: Node): string {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression')
    return `${nameOf(node.object)}.${nameOf(node.property)}`;
  if (isCall(node)) return nameOf(node.callee);
  if (node.type === 'TaggedTemplateExpression') return nameOf(node.tag);
  if (node.type === 'TSAsExpression' || node.type === 'TSNonNullExpression') return nameOf(node.expression);
  return '';
}

/** The module that `require(…)` or `await import(…)` loads. */
export function sourceOf(node?: Node): string | undefined {
  const call = node?.type === 'AwaitExpression' ? node.argument : node;
  if (call?.type === 'ImportExpression') return nameOf(call.source);
  const loads = isCall(call) && (call.callee.type === 'Import' || nameOf(call.callee) === 'require');
  return loads && call.arguments[0] ? nameOf(call.arguments[0]) : undefined;
}

/** What each local name was imported or required as: `node:timers/promises#setTimeout`, or `…#default`. */
export function importsOf(program: Program): Map<string, string> {
  const imports = new Map<string, string>();
  for (const statement of program.body) {
    if (statement.type === 'ImportDeclaration') {
      for (const item of statement.specifiers) {
        const name = item.type === 'ImportSpecifier' ? nameOf(item.imported) : 'default';
        imports.set(item.local.name, `${statement.source.value}#${name}`);
      }
    }
    for (const { id, init } of statement.type === 'VariableDeclaration' ? statement.declarations : []) {
      const [loaded, member] =
        init?.type === 'MemberExpression'
          ? [init.object, nameOf(init.property)]
          : [init ?? undefined, 'default'];
      const source = sourceOf(loaded);
      if (!source) continue;
      if (id.type === 'Identifier') imports.set(id.name, `${source}#${member}`);
      for (const item of id.type === 'ObjectPattern' ? id.properties : [])
        if (item.type === 'ObjectProperty') imports.set(nameOf(item.value), `${source}#${nameOf(item.key)}`);
    }
  }
  return imports;
}

/** Whether a file declares a test as it loads. A helper does so only when it is called. */
export function declaresTests(program: Program): boolean {
  return program.body.some(
    (statement) =>
      statement.type === 'ExpressionStatement' &&
      [
        statement.expression.type === 'AwaitExpression'
          ? statement.expression.argument
          : statement.expression,
      ].some(
        (call) =>
          isCall(call) && call.arguments.length > 1 && /^(describe|suite|it|test)\b/.test(nameOf(call)),
      ),
  );
}
