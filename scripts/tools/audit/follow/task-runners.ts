// Programs that run package scripts: Lerna, Turborepo, Nx, npm-run-all, concurrently and start-server-and-test.
import { posix } from 'node:path';
import { isUnknown, isWithin, matcher } from '../repo/paths.ts';
import { exported, field, texts } from '../repo/static-value.ts';
import { readFlags } from './flags.ts';
import { TESTING } from './opaque.ts';
import { routesInto, runScript, scriptNames, selectByFilters, selectByNames } from './package-managers.ts';
import { mayRun, type Handler } from './route.ts';
import { runShell } from './shell.ts';

const lerna: Handler = (outer, args) => {
  const flags = readFlags(args, 'scope ignore concurrency');
  const [verb, ...words] = flags.words;
  const scopes = flags.all('scope');
  for (const route of routesInto(outer, scopes, selectByNames(outer.repo, scopes, flags.all('ignore')))) {
    if (verb === 'run') runScript(route, words[0] ?? '', flags.rest);
    if (verb === 'exec') runShell(route, [...words, ...flags.rest].join(' '));
  }
};

const turbo: Handler = (outer, args) => {
  const flags = readFlags(args, 'F filter concurrency cache-dir');
  if (flags.has('dry', 'dry-run')) return;
  const filters = flags.all('F', 'filter');
  const config = exported(outer.repo, 'turbo.json');
  const tasks = new Set(flags.words);
  for (const task of tasks) {
    const needed = field(config, 'tasks', task, 'dependsOn') ?? field(config, 'pipeline', task, 'dependsOn');
    for (const other of texts(needed)) if (!other.startsWith('^')) tasks.add(other);
  }
  for (const route of routesInto(outer, filters, selectByFilters(outer.repo, '.', filters))) {
    const { name } = route.repo.owner(route.cwd);
    for (const task of tasks) {
      const [script = '', only = name] = task.split('#').reverse();
      if (only === name) runScript(route, script, flags.rest);
    }
  }
};

const nx: Handler = (outer, args) => {
  const { repo } = outer;
  const flags = readFlags(args, 'p projects exclude base head c configuration');
  const list = (values: string[]): string[] => values.flatMap((value) => value.split(',')).filter(Boolean);
  const [verb = '', ...words] = flags.words;
  const many = verb === 'run-many' || verb === 'affected';
  const [project = '', ...target] = verb === 'run' ? (words[0] ?? '').split(':') : [words[0], verb];
  const targets = many ? list([...flags.all('t', 'target', 'targets'), ...words]) : [target.join(':')];
  const named = many ? list(flags.all('p', 'projects')) : [project];
  // A project goes by its package's name or by its folder's.
  const spellings = (names: string[]): string[] => names.flatMap((name) => [name, `**/${name}`]);
  const wanted = spellings(many && named.length > 0 ? [...named, ...words] : named);
  const selected = selectByNames(repo, wanted, spellings(list(flags.all('exclude'))));
  for (const route of routesInto(outer, named, selected)) {
    for (const name of targets) {
      if (scriptNames(route).includes(name) || isUnknown(name)) runScript(route, name, flags.rest);
      else if (TESTING.test(name)) mayRun(route, `nx's target "${name}" is no package script`, [route.cwd]);
    }
  }
  // Projects with no package.json of their own.
  const loose = [...repo.files]
    .flatMap((file) => (file.endsWith('/project.json') ? [posix.dirname(file)] : []))
    .filter((dir) => !repo.packages.some((owner) => isWithin(dir, owner.dir)));
  if (targets.some((name) => TESTING.test(name))) mayRun(outer, "nx's project.json is not read", loose);
};

const runAll: Handler = (route, args) => {
  for (const task of readFlags(args, 'max-parallel npm-path').words) {
    const [pattern = '', ...rest] = task
      .split(/\s+/)
      .filter((word) => word !== '--' && !word.startsWith('{'));
    // In its patterns, ":" is what "/" is in a glob.
    const matches = matcher([pattern.replaceAll(':', '/')]);
    for (const name of scriptNames(route))
      if (matches(name.replaceAll(':', '/'))) runScript(route, name, rest);
  }
};

const concurrently: Handler = (route, args) => {
  for (const command of readFlags(args, 'n names c prefix-colors p prefix s success m max-processes').words) {
    const short = /^(?:npm|pnpm|yarn):(.*)/.exec(command)?.[1];
    if (short) runAll(route, [short.replace('*', '**')]);
    else runShell(route, command);
  }
};

const serverAndTest: Handler = (route, args) => {
  const last = args.length > 2 ? (args.at(-1) ?? '') : 'test';
  runShell(route, scriptNames(route).includes(last) ? `npm run ${last}` : last);
};

export const TASK_RUNNERS: Record<string, Handler> = {
  lerna,
  turbo,
  nx,
  concurrently,
  'run-s run-p npm-run-all npm-run-all2': runAll,
  'start-server-and-test start-test': serverAndTest,
};
