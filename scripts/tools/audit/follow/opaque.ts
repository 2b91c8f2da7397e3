// Programs that cannot be followed. They gate nothing; the question is which tests they may run.
import { posix } from 'node:path';
import type { Node } from '@babel/types';
import { excerpt } from '../../../../drivers/core/text.ts';
import { memoize } from '../repo/memoize.ts';
import { isUnknown, isWithin, resolve, shown, UNKNOWN } from '../repo/paths.ts';
import { CODE, type Repo } from '../repo/repo.ts';
import { dottedName, isCall, readImports, walk } from '../repo/syntax.ts';
import { runScript } from './package-managers.ts';
import { doubted, mayRun, reach, type Route } from './route.ts';

export const TESTING = /(^|[:/_-])(tests?|e2e)($|[:._-])/;
const NAMED_FOR_TESTS = /^(run[-_])?(tests?|e2e)\b|\btests?(\.\w+)?$/;
const OTHER_WORK =
  /^(build|compile|bundle|lint|format|typecheck|clean|generate|install|publish|pack|deploy)\b/;
/** A string that starts a runner, or is the argument that does. One in a sentence does not count. */
const STARTS_TESTS =
  /^(test(:\S+)?|--test|vitest|jest|mocha)$|^(npx |npm |pnpm |yarn |node |vitest |jest |playwright ).*\b(test|vitest|jest|mocha)\b/;
/** Programs that run whatever they are told, or a repository's own tasks. */
const GENERAL =
  /^(make|just|task|docker|docker-compose|podman|rush|moon|gulp|grunt|wireit|bazel|deno|find|parallel)$/;
const HARMLESS =
  /^(echo|printf|true|false|:|\[|test|cat|tee|ls|mkdir|rm|rimraf|del|cp|mv|touch|grep|sed|awk|tar|git|gh|curl|wget|jq|head|tail|sleep|export|local|tsc|vue-tsc|eslint|prettier|biome|tsup|vite|esbuild|rollup|webpack|next|playwright|prisma|kubectl|helm|cargo|go|pytest|dotnet|mvn|gradlew?)$/;
const LAUNCHERS = /\b(child_process|execa|zx|shelljs|cross-spawn|tinyexec|@actions\/exec)['"#/]/;
const RUNNER_API = /['"](vitest\/node|jest|mocha|node:test)['"]/;

/** What can be told of a Node script without following it. */
interface NodeScript {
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

function stringsIn(root: Node): string[] {
  const found: string[] = [];
  walk(root, (node) => {
    if (node.type === 'StringLiteral') found.push(node.value);
    if (node.type === 'TemplateLiteral') found.push(node.quasis.map(({ value }) => value.raw).join('*'));
  });
  return found;
}

const isFixed = (node: Node | null): boolean =>
  node?.type === 'StringLiteral' ||
  node?.type === 'ObjectExpression' ||
  (node?.type === 'ArrayExpression' && node.elements.every(isFixed));

const isImport = (node: Node): boolean =>
  node.type === 'ImportDeclaration' ||
  (node.type === 'VariableDeclarator' && /^require\b/.test(dottedName(node.init ?? node)));

/** Nothing for a file that is missing or does not parse. */
function readNodeScript(repo: Repo, entry: string): NodeScript | undefined {
  const text = repo.files.has(entry) ? repo.text(entry) : undefined;
  if (text === undefined) return undefined;
  const imported = [...text.matchAll(/(?:from|import|require)\s*\(?['"](\.[^'"]*)/g)]
    .flatMap(([, source = '']) =>
      ['', '.js', '.ts'].map((end) => resolve(posix.dirname(entry), source) + end),
    )
    .filter((file) => CODE.test(file) && repo.files.has(file));
  const launching = [entry, ...imported].filter((file) => LAUNCHERS.test(repo.text(file) ?? ''));
  const loadsRunner =
    RUNNER_API.test(text) ||
    (/\b(import|require)\(\s*[^\s'"]/.test(text) && /\.(test|spec)\\?\.\W*[cm]?[jt]s/.test(text));
  const script: NodeScript = { strings: [], commands: [], open: false, loadsRunner, imported };
  if (launching.length === 0 && !loadsRunner) return script;

  const all: string[] = [];
  for (const file of new Set([entry, ...launching])) {
    const program = repo.program(file);
    if (!program) return undefined;
    all.push(...stringsIn(program));
    if (file === entry) script.strings = [...all];
    const launchers = [...readImports(program)].flatMap(([name, from]) => (LAUNCHERS.test(from) ? name : []));
    // Loaded in some other way, a launcher may be called by any name.
    script.open ||= launching.includes(file) && launchers.length === 0;
    walk(program, (node, parents) => {
      if (node.type !== 'Identifier' || !launchers.includes(node.name) || parents.some(isImport)) return;
      const call = parents.at(parents.at(-1)?.type === 'MemberExpression' ? -2 : -1);
      if (isCall(call) && dottedName(call).startsWith(node.name) && call.arguments.every(isFixed))
        script.commands.push(...call.arguments.flatMap(stringsIn));
      else script.open = true;
    });
  }
  return script.open ? { ...script, commands: all } : script;
}

const nodeScripts = memoize(
  (repo: Repo) => memoize((file: string) => readNodeScript(repo, file)),
  new WeakMap(),
);

/** The packages, folders and test files that some words name. */
function findNamed({ repo, cwd }: Route, words: readonly string[]): string[] {
  return words.flatMap((word) => {
    const value = word.replace(/^--?[\w-]+=/, '');
    const byName = repo.packages.find(({ name, dir }) => name === value && dir !== '.');
    const byPath = [cwd, '.']
      .map((from) => resolve(from, value.replace(/\*.*/, '')))
      .find((one) => one !== '.' && one !== cwd && (repo.dirs.has(one) || repo.tests.includes(one)));
    return byName?.dir ?? byPath ?? [];
  });
}

/** Where the tests are that a program may run: what its arguments name, else its source, else all below its package. */
function findTargets(route: Route, args: string[], source?: NodeScript): string[] {
  const { repo, cwd } = route;
  const holdsPackage = (path: string): boolean => repo.packages.some(({ dir }) => isWithin(path, dir));
  const holdsTests = (path: string): boolean => repo.tests.some((file) => isWithin(path, file));
  const byArgs = findNamed(route, args).filter(holdsTests);
  const bySource = findNamed(route, source?.strings.filter((text) => text.includes('/')) ?? []).filter(
    holdsTests,
  );
  if (byArgs.length > 0) return [...byArgs, ...bySource.filter((path) => !holdsPackage(path))];
  return bySource.length > 0 ? bySource : [isUnknown(cwd) ? '.' : repo.owner(cwd).dir];
}

/** `script` is the file that the command runs, if it is one. */
export function runOpaque(route: Route, words: string[], script?: string): void {
  const [program = '', ...others] = words;
  const args = program === 'node' ? others.slice(1) : others;
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const name = posix.basename(program);
  if ((!script && HARMLESS.test(name)) || OTHER_WORK.test(operands[0] ?? '')) return;
  const why = `${excerpt(shown(words.join(' ')), 100)} cannot be followed`;
  const source = script && CODE.test(script) ? nodeScripts(route.repo)(script) : undefined;
  const { commands = [], imported = [] } = source ?? {};
  const importedTests = imported.filter((file) => route.repo.tests.includes(file));
  reach(route, importedTests);
  if (
    commands.some((text) => /^(npm )?publish\b/.test(text)) &&
    !commands.join().includes('--ignore-scripts')
  )
    for (const cwd of findNamed(route, args)) runScript({ ...doubted(route, why), cwd }, 'prepublishOnly');

  const told = operands.some((arg) => /^(tests?|e2e)($|:)/.test(arg));
  const looksLikeTests = (): boolean => {
    if (source)
      return source.loadsRunner || (source.open && told) || commands.some((text) => STARTS_TESTS.test(text));
    if (GENERAL.test(name))
      return args.some(
        (arg) => TESTING.test(arg) || /^(ci|check|verify)$|\b(npm test|vitest|jest)\b/.test(arg),
      );
    const file = name === 'node' ? posix.basename(script ?? '') : name;
    return told || NAMED_FOR_TESTS.test(file) || /^test\b/.test(route.script ?? '');
  };
  // A whole step that is one expression can be anything.
  const anything = program === UNKNOWN && args.length === 0 && !route.script && route.at === route.step;
  if (anything || looksLikeTests()) mayRun(route, why, findTargets(route, args, source));
}
