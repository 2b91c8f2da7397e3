// What can be told of a Node script without following it.
import { posix } from 'node:path';
import type { Node } from '@babel/types';
import { resolve } from './paths.ts';
import type { Trace } from './reach.ts';
import { CODE } from './repo.ts';
import { importsOf, isCall, nameOf, walk } from './syntax.ts';

export interface NodeScript {
  /** Its own strings, among which are the paths that it knows. */
  strings: string[];
  /** The strings that may end up in a command, from it or from a file that it imports. */
  commands: string[];
  /** Whether it starts a program whose command line is put together at run time. */
  open: boolean;
  /** Whether it runs tests in its own process: through a runner's API, or by loading files that it finds. */
  loadsRunner: boolean;
  imported: string[];
}

const LAUNCHERS = /\b(child_process|execa|zx|shelljs|cross-spawn|tinyexec|@actions\/exec)['"#/]/;
const RUNNER_API = /['"](vitest\/node|jest|mocha|node:test)['"]/;

const textOf = (node: Node): string[] => {
  if (node.type === 'StringLiteral') return [node.value];
  return node.type === 'TemplateLiteral' ? [node.quasis.map(({ value }) => value.raw).join('*')] : [];
};
const isFixed = (node: Node | null): boolean =>
  node?.type === 'StringLiteral' ||
  node?.type === 'ObjectExpression' ||
  (node?.type === 'ArrayExpression' && node.elements.every(isFixed));

const isImport = (node: Node): boolean =>
  node.type === 'ImportDeclaration' ||
  (node.type === 'VariableDeclarator' && /^require\b/.test(nameOf(node.init ?? node)));

function read({ repo, sources }: Trace, entry: string): NodeScript | undefined {
  const text = repo.files.has(entry) ? sources.text(entry) : undefined;
  if (text === undefined) return undefined;
  const imported = [...text.matchAll(/(?:from|import|require)\s*\(?['"](\.[^'"]*)/g)].flatMap(
    ([, source = '']) =>
      ['', '.js', '.ts']
        .map((end) => resolve(posix.dirname(entry), source) + end)
        .filter((file) => CODE.test(file) && repo.files.has(file)),
  );
  const launching = [entry, ...imported].filter((file) => LAUNCHERS.test(sources.text(file) ?? ''));
  const loadsRunner =
    RUNNER_API.test(text) ||
    (/\b(import|require)\(\s*[^\s'"]/.test(text) && /\.(test|spec)\\?\.\W*[cm]?[jt]s/.test(text));
  const script: NodeScript = { strings: [], commands: [], open: false, loadsRunner, imported };
  if (launching.length === 0 && !script.loadsRunner) return script;

  const all: string[] = [];
  for (const file of new Set([entry, ...launching])) {
    const program = sources.program(file);
    if (!program) return undefined;
    const launchers = [...importsOf(program)]
      .filter(([, source]) => LAUNCHERS.test(source))
      .map(([name]) => name);
    // Loaded in some other way, it may be called by any name.
    script.open ||= launching.includes(file) && launchers.length === 0;
    walk(program, (node, parents) => {
      all.push(...textOf(node));
      if (file === entry) script.strings.push(...textOf(node));
      const parent = parents.at(-1);
      if (node.type !== 'Identifier' || !launchers.includes(node.name) || parents.some(isImport)) return;
      const call = parent?.type === 'MemberExpression' ? parents.at(-2) : parent;
      if (!isCall(call) || !nameOf(call).startsWith(node.name) || !call.arguments.every(isFixed))
        script.open = true;
      else for (const arg of call.arguments) walk(arg, (inner) => script.commands.push(...textOf(inner)));
    });
  }
  return script.open ? { ...script, commands: all } : script;
}

const known = new WeakMap<object, Map<string, NodeScript | undefined>>();

/** Nothing for a file that is missing or does not parse. */
export function readNodeScript(trace: Trace, file: string): NodeScript | undefined {
  const scripts = known.get(trace.repo) ?? new Map<string, NodeScript | undefined>();
  known.set(trace.repo, scripts);
  if (!scripts.has(file)) scripts.set(file, read(trace, file));
  return scripts.get(file);
}
