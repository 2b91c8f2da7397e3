// What one simple command leads to: another command, package scripts, a test runner, or something unknown.
import { posix } from 'node:path';
import { oneOf, readFlags } from './flags.ts';
import { runOpaque } from './opaque.ts';
import { MANAGERS, runScript, scriptsLike } from './package-managers.ts';
import { absolute, isUnknown, resolve, shown, UNKNOWN } from './paths.ts';
import { enter, type Route, type Trace } from './reach.ts';
import { CODE } from './repo.ts';
import { runNodeTests, runRunner } from './runners.ts';
import { runShell } from './shell.ts';
import { TASK_RUNNERS } from './task-runners.ts';

export type Handler = (trace: Trace, route: Route, args: string[]) => void;

/** Programs that run the command after their own flags, each with those of its flags that take a value. */
const WRAPPERS: Record<string, string> = {
  ...{ env: 'u', 'cross-env': '', dotenv: 'e c v', sudo: 'u', nice: 'n', time: '', exec: '', corepack: '' },
  ...{ timeout: 'k s', 'xvfb-run': 's n server-args', xargs: 'n P I L', bunx: '', pnpx: '', command: 'v V' },
  ...{ c8: 'r reporter o reports-dir n include x exclude lines config', nyc: 'r reporter include exclude' },
};

const NODE_FLAGS =
  oneOf(`r require import loader experimental-loader e eval p print C conditions env-file tsconfig
  test-(reporter|reporter-destination|name-pattern|skip-pattern|concurrency|timeout|shard|coverage-\\w+)`);

const node: Handler = (trace, route, args) => {
  const flags = readFlags(args, NODE_FLAGS, () => true);
  if (flags.has('test')) {
    runNodeTests(trace, route, readFlags(args, NODE_FLAGS));
    return;
  }
  const [file, ...rest] = flags.rest;
  if (flags.has('run')) {
    runScript(trace, route, trace.repo.owner(route.cwd), flags.get('run') || (file ?? ''), []);
    return;
  }
  if (!file || flags.has('e', 'eval', 'p', 'print', 'check', 'c')) return;
  const installed = /node_modules\/(?:\.bin\/|@)?([\w-]+)/.exec(file)?.[1];
  if (installed) {
    runCommand(trace, route, [installed, ...rest]);
    return;
  }
  const target = resolve(route.cwd, file);
  if (trace.repo.tests.includes(target)) trace.reaches.push({ route, tests: [target] });
  else runOpaque(trace, route, ['node', file, ...rest], target);
};

function shellFile(trace: Trace, route: Route, [file = '', ...args]: string[], options: string): void {
  const target = resolve(route.cwd, file);
  const text = trace.repo.files.has(target) ? trace.sources.text(target) : undefined;
  if (text === undefined) {
    runOpaque(trace, route, [file, ...args]);
    return;
  }
  const inner = enter(trace, route, target, args);
  if (!inner) return;
  const own = { ...inner, at: { file: target, line: 1 }, env: { ...inner.env, 0: absolute(target) } };
  runShell(trace, own, text.replaceAll('\r\n', '\n'), options + (/^#!.* -\w*e/.test(text) ? 'e' : ''), args);
}

const shell: Handler = (trace, route, args) => {
  const { rest } = readFlags(args, /^[a-z]*o$/, () => true);
  const own = args.slice(0, args.length - rest.length).join(' ');
  const options = (/(^| )-[a-z]*e/.test(own) ? 'e' : '') + (own.includes('pipefail') ? 'p' : '');
  if (/(^| )-[a-z]*c\b/.test(own)) runShell(trace, route, rest[0] ?? '', options, rest.slice(2));
  else if (rest.length > 0) shellFile(trace, route, rest, options);
};

const runAll: Handler = (trace, route, args) => {
  const owner = trace.repo.owner(route.cwd);
  for (const task of readFlags(args, oneOf('max-parallel npm-path')).words) {
    const [pattern = '', ...rest] = task
      .split(/\s+/)
      .filter((word) => word !== '--' && !word.startsWith('{'));
    for (const name of scriptsLike(owner, pattern)) runScript(trace, route, owner, name, rest);
  }
};

const concurrently: Handler = (trace, route, args) => {
  for (const command of readFlags(args, oneOf('n names c prefix-colors p prefix s success m max-processes'))
    .words) {
    const short = /^(?:npm|pnpm|yarn):(.*)/.exec(command)?.[1];
    if (short) runAll(trace, route, [short.replace('*', '**')]);
    else runShell(trace, route, command);
  }
};

const serverAndTest: Handler = (trace, route, args) => {
  const last = args.length > 2 ? (args.at(-1) ?? '') : 'test';
  runShell(trace, route, last in trace.repo.owner(route.cwd).manifest.scripts ? `npm run ${last}` : last);
};

function handlerOf(name: string): Handler | undefined {
  if (/^(node|tsx|ts-node)$/.test(name)) return node;
  if (/^(bash|sh|zsh)$/.test(name)) return shell;
  if (/^(run-[sp]|npm-run-all2?)$/.test(name)) return runAll;
  if (/^(start-server-and-test|start-test)$/.test(name)) return serverAndTest;
  if (name === 'concurrently') return concurrently;
  if (name === 'source' || name === '.') return (trace, route, args) => shellFile(trace, route, args, 'e');
  if (name === 'eval' || name === 'cross-env-shell')
    return (trace, route, args) => runShell(trace, route, args.join(' '));
  return [MANAGERS, TASK_RUNNERS].find((table) => Object.hasOwn(table, name))?.[name];
}

export function runCommand(trace: Trace, route: Route, words: string[]): void {
  const [program = '', ...args] = words;
  if (!program) return;
  trace.commands.push({ route, text: shown(words.join(' ')) });
  const file = resolve(route.cwd, program);
  if (program.includes('/') && trace.repo.files.has(file)) {
    const first = trace.sources.text(file)?.split('\n', 1)[0] ?? '';
    if (CODE.test(file) || /^#!.*\b(node|tsx)\b/.test(first)) {
      node(trace, route, words);
      return;
    }
    if (file.endsWith('.sh') || /^#!.*\b(ba|z)?sh\b/.test(first)) {
      shellFile(trace, route, words, '');
      return;
    }
    runOpaque(trace, route, words, file);
    return;
  }
  const name = isUnknown(program) ? UNKNOWN : posix.basename(program).replace(/(?<=.)@.*|\.(cmd|exe)$/, '');
  if (Object.hasOwn(WRAPPERS, name)) {
    const own = (word = ''): boolean => /^\w+=|^\d+[smh]?$/.test(word);
    const flags = readFlags(args, oneOf(WRAPPERS[name] ?? ''), (seen) => !own(seen.at(-1)));
    // What xargs adds is not known.
    const slot = flags.get('I') ?? '{}';
    const fed = flags.rest.some((word) => word.includes(slot))
      ? flags.rest.map((word) => word.replaceAll(slot, UNKNOWN))
      : [...flags.rest, UNKNOWN];
    runCommand(trace, route, name === 'xargs' ? fed : flags.rest);
    return;
  }
  const handler = handlerOf(name);
  if (handler) {
    handler(trace, route, args);
    return;
  }
  if (!runRunner(trace, route, name, args)) runOpaque(trace, route, words);
}
