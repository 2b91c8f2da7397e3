// npm, pnpm, Yarn and Bun: which packages a command selects, and which scripts it runs.
import { posix } from 'node:path';
import { runCommand, type Handler } from './commands.ts';
import { oneOf, readFlags } from './flags.ts';
import { isUnknown, matcher, resolve, shown, UNKNOWN } from './paths.ts';
import { doubted, enter, type Route, type Trace } from './reach.ts';
import type { Package, Repo } from './repo.ts';
import { runShell } from './shell.ts';
import { fits } from './words.ts';

const quote = (arg: string): string => `'${arg.replaceAll("'", "'\\''")}'`;
const members = (repo: Repo): Package[] => repo.packages.filter(({ member }) => member);

export function scriptsLike({ manifest }: Package, pattern: string): string[] {
  const matches = matcher([pattern.replaceAll(':', '/')]);
  return Object.keys(manifest.scripts).filter((name) => matches(name.replaceAll(':', '/')));
}

export function runScript(
  trace: Trace,
  route: Route,
  owner: Package,
  name: string,
  args: string[],
  hooks = true,
): void {
  const { scripts } = owner.manifest;
  if (isUnknown(name)) {
    const known = name.split(UNKNOWN)[0] ?? '';
    for (const candidate of Object.keys(scripts).filter((one) => one.startsWith(known)))
      runScript(trace, doubted(route, "the script's name is known only at run time"), owner, candidate, args);
    return;
  }
  if (!Object.hasOwn(scripts, name)) return;
  for (const script of hooks ? [`pre${name}`, name, `post${name}`] : [name]) {
    const own = script === name ? args : [];
    const inner =
      scripts[script] && enter(trace, { ...route, cwd: owner.dir }, `${owner.dir}#${script}`, own);
    if (!inner) continue;
    const source = [scripts[script], ...own.map(quote)].join(' ');
    runShell(trace, { ...inner, script, at: owner.at('scripts', script) }, source);
  }
}

/** Calls `each` for the selected packages. A selection that cannot be known is, in doubt, all that it could be. */
export function across(
  { repo }: Trace,
  route: Route,
  selectors: string[],
  select: () => Package[],
  each: (route: Route, owner: Package) => void,
): void {
  const open = [route.cwd, ...selectors].find(isUnknown);
  if (open === undefined) {
    // npm would look upwards from a folder that an earlier step made, or find a package there that we cannot see.
    const inner = repo.dirs.has(route.cwd) ? route : doubted(route, `${route.cwd} is not in the repository`);
    if (!route.cwd.startsWith('..')) for (const owner of select()) each(inner, owner);
    return;
  }
  const known = open.split(UNKNOWN)[0]?.replace(/^\.\//, '') ?? '';
  const inner = doubted(route, `the package "${shown(open)}" is known only at run time`);
  for (const owner of repo.packages)
    if (owner.dir.startsWith(known) || owner.name?.startsWith(known))
      each({ ...inner, cwd: owner.dir }, owner);
}

/** Where `exec` runs: in a selected package, or else where it stands. */
const execIn = (route: Route, owner: Package, selected: boolean): Route =>
  selected ? { ...route, cwd: owner.dir } : route;

const npm: Handler = (trace, outer, args) => {
  const { repo } = trace;
  const flags = readFlags(args, oneOf('w workspace prefix C package p c call loglevel registry tag access'));
  const [verb = '', ...words] = [...flags.words, ...flags.rest];
  const route = { ...outer, cwd: resolve(outer.cwd, flags.get('prefix', 'C') ?? '.') };
  const wanted = flags.all('w', 'workspace');
  const selected = wanted.length > 0 || flags.has('workspaces', 'ws');
  const select = (): Package[] => {
    if (!selected) return [repo.owner(route.cwd)];
    // A path names a package, or the folder that holds some.
    const atPath = matcher(wanted.flatMap((one) => [resolve(route.cwd, one), resolve('.', one)]));
    const found = members(repo).filter(
      ({ name = '', dir }) =>
        wanted.length === 0 || wanted.includes(name) || atPath(dir) || atPath(posix.dirname(dir)),
    );
    return flags.has('include-workspace-root', 'iwr') ? [repo.owner('.'), ...found] : found;
  };
  const hooks = !flags.has('ignore-scripts');
  across(trace, route, wanted, select, (inner, owner) => {
    const call = flags.get('c', 'call');
    if (/^(t|tst|test|it|cit|install-(ci-)?test)$/.test(verb))
      runScript(trace, inner, owner, 'test', words, hooks);
    else if (/^(run|run-script|rum|urn)$/.test(verb))
      runScript(trace, inner, owner, words[0] ?? '', words.slice(1), hooks);
    else if (/^(exec|x)$/.test(verb)) {
      // --prefix does not move the folder in which exec runs.
      const here = execIn({ ...inner, cwd: outer.cwd }, owner, selected);
      if (call) runShell(trace, here, call);
      else runCommand(trace, here, words);
    } else if (verb === 'publish' && hooks && words.length === 0)
      runScript(trace, inner, owner, 'prepublishOnly', []);
  });
};

const npx: Handler = (trace, route, args) => {
  const { rest } = readFlags(args, oneOf('w workspace prefix package p c call'), () => true);
  npm(trace, route, [
    'exec',
    ...args.slice(0, args.length - rest.length).filter((arg) => arg !== '--'),
    '--',
    ...rest,
  ]);
};

/** pnpm's and turbo's --filter. "Changed since" selects every package, since each is tested when it changes. */
export function filtered(repo: Repo, cwd: string, filters: string[]): Package[] {
  const all = members(repo);
  const needs = (a: Package, b: Package): boolean =>
    Object.hasOwn({ ...a.manifest.dependencies, ...a.manifest.devDependencies }, b.name ?? '');
  const one = (filter: string): Package[] => {
    const [, up, selector = '', down] = /^(\.\.\.\^?)?(.*?)(?:\[.*\])?(\^?\.\.\.)?$/.exec(filter) ?? [];
    const folder = /^\{(.*)\}$/.exec(selector)?.[1] ?? (/^\.\.?(\/|$)/.test(selector) ? selector : undefined);
    const matched = repo.packages.filter(({ dir, name, member }) => {
      if (!member) return dir === '.' && [name, '//', '.'].includes(selector);
      if (folder) return matcher([resolve(cwd, folder)])(dir);
      return !selector || fits(name ?? '', selector) || name?.split('/')[1] === selector;
    });
    const found = new Set(matched);
    for (const from of found)
      for (const other of all)
        if ((down && needs(from, other)) || (up && needs(other, from))) found.add(other);
    return [...found].filter(
      (owner) => !(filter.includes('^.') || up?.includes('^')) || !matched.includes(owner),
    );
  };
  const wanted = filters.filter((filter) => !filter.startsWith('!'));
  const unwanted = filters
    .filter((filter) => filter.startsWith('!'))
    .flatMap((filter) => one(filter.slice(1)));
  return (wanted.length > 0 ? wanted.flatMap(one) : all).filter((owner) => !unwanted.includes(owner));
}

/** pnpm, Yarn and Bun take a script's name as a command, and else a program's. */
function scriptOrProgram(
  trace: Trace,
  route: Route,
  owner: Package,
  words: string[],
  selected: boolean,
): void {
  const [verb = '', ...rest] = words;
  const explicit = /^(run|run-script)$/.test(verb);
  const [name = '', ...args] = (explicit ? rest : words).filter((word, index) => word !== '--' || index > 1);
  const script = name === 't' ? 'test' : name;
  const pattern = /^\/(.*)\/$/.exec(name)?.[1];
  if (/^(exec|dlx|x)$/.test(verb)) runCommand(trace, execIn(route, owner, selected), args);
  else if (pattern) {
    const prefix = /^\^?([\w:-]*)/.exec(pattern)?.[1] ?? '';
    const exact = /^\^[\w:-]+(\.[*+])?$/.test(pattern);
    for (const one of exact ? scriptsLike(owner, '**').filter((key) => key.startsWith(prefix)) : [UNKNOWN])
      runScript(trace, route, owner, one, args);
  } else if (isUnknown(script) || Object.hasOwn(owner.manifest.scripts, script))
    runScript(trace, route, owner, script, args);
  else if (!/^(test.*|install|i|add|publish|pack|audit)$/.test(script))
    runCommand(trace, execIn(route, owner, selected), [name, ...args]);
}

const afterVerb = (words: string[]): boolean => !/^(run|run-script|recursive)$/.test(words.at(-1) ?? '');

const pnpm: Handler = (trace, outer, args) => {
  const valued = oneOf('F filter filter-prod C dir cwd workspace-concurrency reporter');
  const before = readFlags(args, valued, afterVerb);
  // Up to pnpm 9, "pnpm test --filter x" selects packages. Since 10, the script gets those flags.
  const major = /^pnpm@(\d+)/.exec(trace.repo.owner('.').manifest.packageManager ?? '')?.[1];
  const readsOn = before.rest[0] === 'test' && !args.includes('--') && Number(major ?? 9) < 10;
  const flags = readsOn ? readFlags(args, valued) : before;
  const filters = flags.all('F', 'filter', 'filter-prod');
  const selected = filters.length > 0 || flags.has('r', 'recursive') || before.words.includes('recursive');
  const late = selected && flags !== before && before.all('F', 'filter', 'r', 'recursive').length === 0;
  const words = late ? flags.words : [...before.words.filter((word) => word !== 'recursive'), ...before.rest];
  const cwd = before.has('w', 'workspace-root')
    ? '.'
    : resolve(outer.cwd, before.get('C', 'dir', 'cwd') ?? '.');
  const select = (): Package[] => (selected ? filtered(trace.repo, cwd, filters) : [trace.repo.owner(cwd)]);
  const here = late && !major ? doubted(outer, 'flags after "pnpm test" select only up to pnpm 9') : outer;
  across(trace, { ...here, cwd }, filters, select, (route, owner) =>
    scriptOrProgram(trace, route, owner, words, selected),
  );
};

export function byNames(repo: Repo, wanted: string[], unwanted: string[]): Package[] {
  const among = (patterns: string[], { name, dir }: Package): boolean =>
    patterns.some((one) => fits(name ?? '', one) || matcher([one])(dir));
  return members(repo).filter(
    (owner) => (wanted.length === 0 || among(wanted, owner)) && !among(unwanted, owner),
  );
}

const yarn: Handler = (trace, outer, args) => {
  const top = readFlags(args, oneOf('cwd'), () => true);
  const route = { ...outer, cwd: resolve(outer.cwd, top.get('cwd') ?? '.') };
  const [verb, second = '', ...more] = top.rest;
  const selected = verb === 'workspace' || verb === 'workspaces';
  const each = readFlags(more, oneOf('include exclude from j jobs'), () => true);
  const wanted = verb === 'workspace' ? [second] : each.all('include', 'from');
  // -R adds what the packages depend on, and may be one of several letters.
  const recursive = more
    .slice(0, more.length - each.rest.length)
    .some((arg) => /^(-[a-zA-Z]*R[a-zA-Z]*|--recursive)$/.test(arg));
  const picked = (): Package[] => {
    const { repo } = trace;
    if (!recursive) return byNames(repo, wanted, each.all('exclude'));
    const from = each.has('from') ? byNames(repo, each.all('from'), []) : [repo.owner(route.cwd)];
    const reached = from.flatMap(({ dir }) => filtered(repo, '.', [`${dir === '.' ? '//' : `{${dir}}`}...`]));
    return byNames(repo, each.all('include'), each.all('exclude')).filter((one) => reached.includes(one));
  };
  const words = !selected ? top.rest : second === 'foreach' ? each.rest : more;
  const select = (): Package[] => (selected ? picked() : [trace.repo.owner(route.cwd)]);
  across(trace, route, selected ? wanted : [], select, (inner, owner) =>
    scriptOrProgram(trace, inner, owner, words, selected),
  );
};

const bun: Handler = (trace, route, args) =>
  args[0] === 'test' ? runCommand(trace, route, ['bun-test', ...args.slice(1)]) : pnpm(trace, route, args);

export const MANAGERS: Record<string, Handler> = { npm, npx, pnpm, yarn, bun };
