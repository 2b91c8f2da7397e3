// What one simple command leads to: another command, package scripts, a test runner, or something unknown.
import { posix } from 'node:path';
import type { Position } from '../repo/documents.ts';
import { absolute, isUnknown, resolve, shown, UNKNOWN } from '../repo/paths.ts';
import { CODE, type Repo } from '../repo/repo.ts';
import { readFlags, splitAtCommand, toPattern, type Flags } from './flags.ts';
import { runOpaque } from './opaque.ts';
import { MANAGERS, runScript } from './package-managers.ts';
import { enter, reach, type Handler, type Route, type Trace } from './route.ts';
import { RUNNERS, runNodeTests } from './runners.ts';
import { runShell } from './shell.ts';
import { TASK_RUNNERS } from './task-runners.ts';

const NODE_FLAGS = `r require import loader experimental-loader e eval p print C conditions env-file tsconfig
  test-(reporter|reporter-destination|name-pattern|skip-pattern|concurrency|timeout|shard|coverage-\\w+)`;

const node: Handler = (route, args) => {
  const flags = splitAtCommand(args, NODE_FLAGS);
  const [file = '', ...rest] = flags.rest;
  const installed = /node_modules\/(?:\.bin\/|@)?([\w-]+)/.exec(file)?.[1];
  const target = resolve(route.cwd, file);
  if (flags.has('test')) runNodeTests(route, readFlags(args, NODE_FLAGS));
  else if (flags.has('run')) runScript(route, flags.get('run') || file);
  else if (!file || flags.has('e', 'eval', 'p', 'print', 'check', 'c')) return;
  else if (installed) runCommand(route, [installed, ...rest]);
  else if (route.repo.tests.includes(target)) reach(route, [target]);
  else runOpaque(route, ['node', file, ...rest], target);
};

function shellFile(route: Route, [file = '', ...args]: string[], options: string): void {
  const target = resolve(route.cwd, file);
  const text = route.repo.files.has(target) ? route.repo.text(target) : undefined;
  if (text === undefined) {
    runOpaque(route, [file, ...args]);
    return;
  }
  const inner = enter(route, target, args);
  if (!inner) return;
  const own = { ...inner, at: { file: target, line: 1 }, env: { ...inner.env, 0: absolute(target) } };
  runShell(own, text.replaceAll('\r\n', '\n'), options + (/^#!.* -\w*e/.test(text) ? 'e' : ''), args);
}

const shell: Handler = (route, args) => {
  const { rest, read } = splitAtCommand(args, '[a-z]*o');
  const own = read.join(' ');
  const options = (/(^| )-[a-z]*e/.test(own) ? 'e' : '') + (own.includes('pipefail') ? 'p' : '');
  if (/(^| )-[a-z]*c\b/.test(own)) runShell(route, rest[0] ?? '', options, rest.slice(2));
  else if (rest.length > 0) shellFile(route, rest, options);
};

const source: Handler = (route, args) => shellFile(route, args, 'e');
const evaluate: Handler = (route, args) => runShell(route, args.join(' '));

/** The command after a wrapper's own flags, variables and time limit. `valued` are its flags that take a value. */
const unwrap = (args: string[], valued: string): Flags =>
  readFlags(args, valued, (word) => !/^\w+=|^\d+[smh]?$/.test(word));

function wrapper(valued = ''): Handler {
  return (route, args) => runCommand(route, unwrap(args, valued).rest);
}

/** What xargs adds to its command is not known. */
const xargs: Handler = (route, args) => {
  const flags = unwrap(args, 'n P I L');
  const slot = flags.get('I') ?? '{}';
  const words = flags.rest.some((word) => word.includes(slot)) ? flags.rest : [...flags.rest, slot];
  const filled = words.map((word) => word.replaceAll(slot, UNKNOWN));
  runCommand(route, filled);
};

/** Each key lists the names of the programs that its handler follows. */
const HANDLERS = Object.entries<Handler>({
  'node tsx ts-node': node,
  'bash sh zsh': shell,
  'source \\.': source,
  'eval cross-env-shell': evaluate,
  'cross-env time exec corepack bunx pnpx': wrapper(),
  'env sudo': wrapper('u'),
  dotenv: wrapper('e c v'),
  nice: wrapper('n'),
  timeout: wrapper('k s'),
  command: wrapper('v V'),
  'xvfb-run': wrapper('s n server-args'),
  c8: wrapper('r reporter o reports-dir n include x exclude lines config'),
  nyc: wrapper('r reporter include exclude'),
  xargs,
  ...MANAGERS,
  ...TASK_RUNNERS,
  ...RUNNERS,
});

function runCommand(route: Route, words: string[]): void {
  const [program = '', ...args] = words;
  if (!program) return;
  route.trace.commands.push({ route, text: shown(words.join(' ')) });
  const file = resolve(route.cwd, program);
  if (program.includes('/') && route.repo.files.has(file)) {
    const shebang = /^#!.*/.exec(route.repo.text(file) ?? '')?.[0] ?? '';
    if (CODE.test(file) || /\b(node|tsx)\b/.test(shebang)) node(route, words);
    else if (file.endsWith('.sh') || /\b(ba|z)?sh\b/.test(shebang)) shellFile(route, words, '');
    else runOpaque(route, words, file);
    return;
  }
  const name = isUnknown(program) ? UNKNOWN : posix.basename(program).replace(/(?<=.)@.*|\.(cmd|exe)$/, '');
  const [, handler] = HANDLERS.find(([names]) => toPattern(names).test(name)) ?? [];
  if (handler) handler(route, args);
  else runOpaque(route, words);
}

/** A route from the repository's root, with a trace of its own. */
export function startRoute(repo: Repo, at: Position): Route {
  const trace: Trace = {
    run: runCommand,
    reaches: [],
    suites: [],
    commands: [],
    seen: new Set(),
    shards: new Map(),
  };
  return { repo, trace, step: at, at, cwd: '.', env: {}, through: [] };
}
