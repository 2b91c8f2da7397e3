// npm, pnpm, Yarn and Bun: which packages a command selects, and which scripts it runs.
import { posix } from 'node:path';
import { isUnknown, matcher, resolve, shown, UNKNOWN } from '../repo/paths.ts';
import type { Package, Repo } from '../repo/repo.ts';
import { readFlags, splitAtCommand } from './flags.ts';
import { doubted, enter, type Handler, type Route } from './route.ts';
import { runShell } from './shell.ts';
import { fits } from './words.ts';

const quote = (arg: string): string => `'${arg.replaceAll("'", "'\\''")}'`;

/** The scripts of the package that a route is in. */
export const scriptNames = ({ repo, cwd }: Route): string[] => Object.keys(repo.owner(cwd).manifest.scripts);

/** Follows a script of the package that the route is in. `hooks` adds its `pre` and `post` scripts. */
export function runScript(route: Route, name: string, args: string[] = [], hooks = true): void {
  if (isUnknown(name)) {
    const [known = ''] = name.split(UNKNOWN);
    for (const candidate of scriptNames(route).filter((one) => one.startsWith(known)))
      runScript(doubted(route, "the script's name is known only at run time"), candidate, args);
  }
  if (!scriptNames(route).includes(name)) return;
  const owner = route.repo.owner(route.cwd);
  for (const script of hooks ? [`pre${name}`, name, `post${name}`] : [name]) {
    const text = owner.manifest.scripts[script];
    const own = script === name ? args : [];
    const inner = text && enter({ ...route, cwd: owner.dir }, `${owner.dir}#${script}`, own);
    if (!inner) continue;
    runShell({ ...inner, script, at: owner.at('scripts', script) }, [text, ...own.map(quote)].join(' '));
  }
}

/**
 * One route into each selected package, or the route itself where a command selects none. If the folder or a selector
 * is known only at run time, it gives a doubted route into each package that could be meant.
 */
export function routesInto(route: Route, selectors: string[], selected?: Package[]): Route[] {
  const { repo, cwd } = route;
  const open = [cwd, ...selectors].find(isUnknown);
  if (open !== undefined) {
    const known = open.split(UNKNOWN)[0]?.replace(/^\.\//, '') ?? '';
    const inner = doubted(route, `the package "${shown(open)}" is known only at run time`);
    const candidates = repo.packages.filter(
      ({ dir, name }) => dir.startsWith(known) || name?.startsWith(known),
    );
    return candidates.map(({ dir }) => ({ ...inner, cwd: dir }));
  }
  if (cwd.startsWith('..')) return [];
  // npm would look upwards from a folder that an earlier step made, or find a package there that we cannot see.
  const inner = repo.dirs.has(cwd) ? route : doubted(route, `${cwd} is not in the repository`);
  return selected?.map(({ dir }) => ({ ...inner, cwd: dir })) ?? [inner];
}

function dependsOn({ manifest }: Package, { name = '' }: Package): boolean {
  return Object.hasOwn(manifest.dependencies, name) || Object.hasOwn(manifest.devDependencies, name);
}

/** Some packages and all that they depend on, or all that is linked to them in another way. */
function withDependencies(repo: Repo, packages: Package[], linked = dependsOn): Package[] {
  const found = new Set(packages);
  for (const from of found) for (const other of repo.members) if (linked(from, other)) found.add(other);
  return [...found];
}

/** pnpm's and turbo's --filter. "Changed since" selects every package, since each is tested when it changes. */
export function selectByFilters(repo: Repo, cwd: string, filters: string[]): Package[] {
  const select = (filter: string): Package[] => {
    const [, up, selector = '', down] = /^!?(\.\.\.\^?)?(.*?)(?:\[.*\])?(\^?\.\.\.)?$/.exec(filter) ?? [];
    const folder = /^\{(.*)\}$/.exec(selector)?.[1] ?? (/^\.\.?(\/|$)/.test(selector) ? selector : undefined);
    const matched = repo.packages.filter(({ dir, name, member }) => {
      if (!member) return dir === '.' && [name, '//', '.'].includes(selector);
      if (folder) return matcher([resolve(cwd, folder)])(dir);
      return !selector || fits(name ?? '', selector) || name?.split('/')[1] === selector;
    });
    const linked = (a: Package, b: Package): boolean =>
      Boolean((down && dependsOn(a, b)) || (up && dependsOn(b, a)));
    // "^" leaves out the matched packages themselves.
    const left = up?.includes('^') || down?.includes('^') ? matched : [];
    return withDependencies(repo, matched, linked).filter((owner) => !left.includes(owner));
  };
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  const unwanted = filters.filter((filter) => filter.startsWith('!')).flatMap(select);
  return (wanted.length > 0 ? wanted.flatMap(select) : repo.members).filter((one) => !unwanted.includes(one));
}

/** By patterns of names or folders. No pattern selects all. */
export function selectByNames({ members }: Repo, wanted: string[], unwanted: string[] = []): Package[] {
  const among = (patterns: string[], { name, dir }: Package): boolean =>
    patterns.some((one) => fits(name ?? '', one) || matcher([one])(dir));
  return members.filter((owner) => (wanted.length === 0 || among(wanted, owner)) && !among(unwanted, owner));
}

const npm: Handler = (outer, args) => {
  const { repo, trace } = outer;
  const flags = readFlags(args, 'w workspace prefix C package p c call loglevel registry tag access');
  const [verb = '', ...words] = [...flags.words, ...flags.rest];
  const cwd = resolve(outer.cwd, flags.get('prefix', 'C') ?? '.');
  const wanted = flags.all('w', 'workspace');
  // A path names a package, or the folder that holds some.
  const atPath = matcher(wanted.flatMap((one) => [resolve(cwd, one), resolve('.', one)]));
  const found = repo.members.filter(
    ({ name = '', dir }) =>
      wanted.length === 0 || wanted.includes(name) || atPath(dir) || atPath(posix.dirname(dir)),
  );
  if (flags.has('include-workspace-root', 'iwr')) found.unshift(repo.owner('.'));
  const selected = wanted.length > 0 || flags.has('workspaces', 'ws') ? found : undefined;
  const hooks = !flags.has('ignore-scripts');
  const call = flags.get('c', 'call');
  for (const route of routesInto({ ...outer, cwd }, wanted, selected)) {
    if (/^(t|tst|test|it|cit|install-(ci-)?test)$/.test(verb)) runScript(route, 'test', words, hooks);
    else if (/^(run|run-script|rum|urn)$/.test(verb)) runScript(route, words[0] ?? '', words.slice(1), hooks);
    else if (verb === 'publish' && hooks && words.length === 0) runScript(route, 'prepublishOnly');
    else if (/^(exec|x)$/.test(verb)) {
      // --prefix does not move the folder in which exec runs.
      const here = selected ? route : { ...route, cwd: outer.cwd };
      if (call) runShell(here, call);
      else trace.run(here, words);
    }
  }
};

const npx: Handler = (route, args) => {
  const { read, rest } = splitAtCommand(args, 'w workspace prefix package p c call');
  npm(route, ['exec', ...read.filter((arg) => arg !== '--'), '--', ...rest]);
};

/** pnpm, Yarn and Bun take a script's name as a command, and else a program's. */
function runScriptOrProgram(route: Route, words: string[]): void {
  const [verb = '', ...rest] = words;
  const explicit = /^(run|run-script)$/.test(verb);
  const [name = '', ...args] = (explicit ? rest : words).filter((word, index) => word !== '--' || index > 1);
  const script = name === 't' ? 'test' : name;
  const pattern = /^\/(.*)\/$/.exec(name)?.[1];
  if (/^(exec|dlx|x)$/.test(verb)) route.trace.run(route, args);
  else if (pattern) {
    // Of the regular expressions that pnpm takes, only a plain prefix is read.
    const prefix = /^\^([\w:-]+)(\.[*+])?$/.exec(pattern)?.[1];
    for (const one of prefix ? scriptNames(route).filter((key) => key.startsWith(prefix)) : [UNKNOWN])
      runScript(route, one, args);
  } else if (isUnknown(script) || scriptNames(route).includes(script)) runScript(route, script, args);
  else if (!/^(test.*|install|i|add|publish|pack|audit)$/.test(script))
    route.trace.run(route, [name, ...args]);
}

const pnpm: Handler = (outer, args) => {
  const valued = 'F filter filter-prod C dir cwd workspace-concurrency reporter';
  const before = readFlags(args, valued, (word) => !/^(run|run-script|recursive)$/.test(word));
  // Up to pnpm 9, "pnpm test --filter x" selects packages. Since 10, the script gets those flags.
  const major = /^pnpm@(\d+)/.exec(outer.repo.owner('.').manifest.packageManager ?? '')?.[1];
  const readsOn = before.rest[0] === 'test' && !args.includes('--') && Number(major ?? 9) < 10;
  const flags = readsOn ? readFlags(args, valued) : before;
  const filters = flags.all('F', 'filter', 'filter-prod');
  const selects = filters.length > 0 || flags.has('r', 'recursive') || before.words.includes('recursive');
  const late = selects && readsOn && before.all('F', 'filter', 'r', 'recursive').length === 0;
  const words = late ? flags.words : [...before.words.filter((word) => word !== 'recursive'), ...before.rest];
  const folder = before.get('C', 'dir', 'cwd') ?? '.';
  const cwd = before.has('w', 'workspace-root') ? '.' : resolve(outer.cwd, folder);
  const here = late && !major ? doubted(outer, 'flags after "pnpm test" select only up to pnpm 9') : outer;
  const selected = selects ? selectByFilters(outer.repo, cwd, filters) : undefined;
  for (const route of routesInto({ ...here, cwd }, filters, selected)) runScriptOrProgram(route, words);
};

const yarn: Handler = (outer, args) => {
  const { repo } = outer;
  const top = splitAtCommand(args, 'cwd');
  const here = { ...outer, cwd: resolve(outer.cwd, top.get('cwd') ?? '.') };
  const [verb, second = '', ...more] = top.rest;
  const run = (words: string[], selectors: string[] = [], selected?: Package[]): void => {
    for (const route of routesInto(here, selectors, selected)) runScriptOrProgram(route, words);
  };
  if (verb === 'workspace') run(more, [second], selectByNames(repo, [second]));
  else if (verb !== 'workspaces') run(top.rest);
  else {
    const each = splitAtCommand(more, 'include exclude from j jobs');
    const wanted = each.all('include', 'from');
    // -R adds what the packages depend on, and may be one of several letters.
    const recursive = each.read.some((arg) => /^(-[a-zA-Z]*R[a-zA-Z]*|--recursive)$/.test(arg));
    const from = each.has('from') ? selectByNames(repo, each.all('from')) : [repo.owner(here.cwd)];
    const reached = recursive ? withDependencies(repo, from) : repo.members;
    const named = selectByNames(repo, recursive ? each.all('include') : wanted, each.all('exclude'));
    const selected = named.filter((owner) => reached.includes(owner));
    run(second === 'foreach' ? each.rest : more, wanted, selected);
  }
};

const bun: Handler = (route, args) =>
  args[0] === 'test' ? route.trace.run(route, ['bun-test', ...args.slice(1)]) : pnpm(route, args);

export const MANAGERS: Record<string, Handler> = { npm, npx, pnpm, yarn, bun };
