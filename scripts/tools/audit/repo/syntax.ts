import { parse, type ParserPlugin } from '@babel/parser';
import type { CallExpression, Node, OptionalCallExpression, Program } from '@babel/types';

export type Call = CallExpression | OptionalCallExpression;

/** The dotted names of the calls that declare a test or a suite, and of those that declare a hook. */
export const TEST =
  /^[fx]?(it|test|describe|suite|bench)(\.(only|skip|todo|each|for|concurrent|sequential|serial|parallel|fails|failing|skipIf|runIf|describe|configure))*$|^t\.test$/;
export const HOOK = /^(test\.)?(before|after)(Each|All)?$/;

const PLUGINS: ParserPlugin[] = ['decorators-legacy', 'explicitResourceManagement', 'deprecatedImportAssert'];
const OPTIONS = { errorRecovery: true, attachComment: false, allowReturnOutsideFunction: true };

export function parseCode(file: string, text: string): Program | (SyntaxError & { loc?: { line: number } }) {
  const plugins: ParserPlugin[] = [...PLUGINS, /\.[cm]?tsx?$/.test(file) ? 'typescript' : 'flow'];
  // In a .ts file, <T>x is a cast.
  if (!/\.[cm]?ts$/.test(file)) plugins.push('jsx');
  try {
    return parse(text, { ...OPTIONS, sourceType: 'module', plugins }).program;
  } catch (error) {
    if (error instanceof SyntaxError) return error;
    throw error;
  }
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

export const startLine = (node: Node): number => node.loc?.start.line ?? 1;

/** `it.each(rows)` and `page?.waitForTimeout` as dotted names. Calls and casts leave no trace. */
export function dottedName(node: Node): string {
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'StringLiteral') return node.value;
  if (node.type === 'ThisExpression') return 'this';
  if (node.type === 'MemberExpression' || node.type === 'OptionalMemberExpression')
    return `${dottedName(node.object)}.${dottedName(node.property)}`;
  if (isCall(node)) return dottedName(node.callee);
  if (node.type === 'TaggedTemplateExpression') return dottedName(node.tag);
  if (node.type === 'TSAsExpression' || node.type === 'TSNonNullExpression')
    return dottedName(node.expression);
  return '';
}

/** The name that a function or a value is bound to. */
export function boundName(node: Node, parent?: Node): string {
  if (node.type === 'FunctionDeclaration' && node.id) return node.id.name;
  if (parent?.type === 'AssignmentExpression') return dottedName(parent.left);
  return parent?.type === 'VariableDeclarator' ? dottedName(parent.id) : '';
}

const unawait = (node?: Node): Node | undefined => (node?.type === 'AwaitExpression' ? node.argument : node);

/** The module that `require(…)` or `await import(…)` loads. */
export function loadedModule(node?: Node): string | undefined {
  const call = unawait(node);
  if (call?.type === 'ImportExpression') return dottedName(call.source);
  const loads = isCall(call) && (call.callee.type === 'Import' || dottedName(call.callee) === 'require');
  return loads && call.arguments[0] ? dottedName(call.arguments[0]) : undefined;
}

/** What each local name was imported or required as: `node:timers/promises#setTimeout`, or `…#default`. */
export function readImports(program: Program): Map<string, string> {
  const imports = new Map<string, string>();
  for (const statement of program.body) {
    if (statement.type === 'ImportDeclaration') {
      for (const item of statement.specifiers) {
        const name = item.type === 'ImportSpecifier' ? dottedName(item.imported) : 'default';
        imports.set(item.local.name, `${statement.source.value}#${name}`);
      }
    }
    for (const { id, init } of statement.type === 'VariableDeclaration' ? statement.declarations : []) {
      const source = loadedModule(init?.type === 'MemberExpression' ? init.object : (init ?? undefined));
      const member = init?.type === 'MemberExpression' ? dottedName(init.property) : 'default';
      if (!source) continue;
      if (id.type === 'Identifier') imports.set(id.name, `${source}#${member}`);
      for (const item of id.type === 'ObjectPattern' ? id.properties : [])
        if (item.type === 'ObjectProperty')
          imports.set(dottedName(item.value), `${source}#${dottedName(item.key)}`);
    }
  }
  return imports;
}

/** Whether a file declares a test as it loads. A helper does so only when it is called. */
export function declaresTests(program: Program): boolean {
  return program.body.some((statement) => {
    const call = statement.type === 'ExpressionStatement' ? unawait(statement.expression) : undefined;
    return isCall(call) && call.arguments.length > 1 && /^(describe|suite|it|test)\b/.test(dottedName(call));
  });
}
