// A test runner's command line: the suites that it loads, narrowed by its filters.
import { posix } from 'node:path';
import { isUnknown, isWithin, relative, resolve, treeMatcher, type FileTest } from '../repo/paths.ts';
import { readFlags, type Flags } from './flags.ts';
import { doubted, mayRun, reach, type Handler, type Route } from './route.ts';
import {
  findVitestConfig,
  jestSuites,
  playwrightSuites,
  searchRegExp,
  vitestSuites,
  type Limit,
  type Suite,
} from './suites.ts';

const LIMIT_FLAGS: [Limit['kind'], string[]][] = [
  ['test', ['testTimeout', 'test-timeout', 'timeout']],
  ['hook', ['hookTimeout', 'hook-timeout']],
  ['retries', ['retry', 'retries']],
];
const BY_TITLE = ['testNamePattern', 'test-name-pattern', 'test-only', 'grep', 'g', 'fgrep'];
/** How a test file says which runner it is for. */
const IMPORTS: Record<string, RegExp> = {
  vitest: /from ['"]vitest['"]/,
  playwright: /(from |require\()['"]@playwright\/test['"]/,
  node: /(from |require\()['"]node:test['"]/,
};

/** Turns a filter of the command line into a test of files. */
type Keep = (filter: string, suite: Suite) => FileTest;

/** A shard gates its tests only together with all the others. */
function sharded(route: Route, flags: Flags, tests: string[]): Route {
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(flags.get('shard', 'test-shard') ?? '') ?? [];
  if (!index || (route.lenient ?? route.doubt)) return route;
  const key = [total, ...tests].join('\n');
  const met = (route.trace.shards.get(key) ?? new Set<string>()).add(index);
  route.trace.shards.set(key, met);
  return met.size < Number(total) ? doubted(route, `not all of the ${total} shards are run`) : route;
}

function record(given: Route, flags: Flags, suites: Suite[], filters: string[], keep: Keep): void {
  const { repo, trace, at } = given;
  if (flags.has('help', 'h', 'version', 'list', 'listTests', 'showConfig', 'typecheck.only')) return;
  const limits: Limit[] = [];
  for (const [kind, names] of LIMIT_FLAGS)
    for (const name of names)
      for (const value of flags.all(name))
        if (/^\d+$/.test(value)) limits.push({ name: `--${name}`, kind, value: Number(value), at });
  const byTitle = flags.has(...BY_TITLE) || flags.all('t').some((value) => !/^\d*$/.test(value));
  let route = byTitle ? doubted(given, 'it picks tests by their titles') : given;
  if (flags.has('testMatch', 'testRegex', 'findRelatedTests') || flags.words[0] === 'related')
    route = doubted(route, 'its arguments pick tests in a way that is not read');
  if (filters.some(isUnknown)) route = doubted(route, 'its arguments are known only at run time');
  for (const suite of suites) {
    const foreign = Object.entries(suite.exact ? {} : IMPORTS).filter(([runner]) => runner !== suite.runner);
    const keeps = filters.some(isUnknown) ? [] : filters.map((one) => keep(one, suite));
    const tests = suite.tests
      .filter((file) => keeps.length === 0 || keeps.some((kept) => kept(file)))
      .filter((file) => !foreign.some(([, imports]) => imports.test(repo.text(file) ?? '')));
    trace.suites.push(suite, { ...suite, tests, limits });
    // Without its patterns, a runner is taken to test the package that it runs in, and perhaps those below it.
    const sure = (file: string): boolean => suite.exact || repo.owner(file) === repo.owner(suite.dir);
    const unsure = tests.filter((file) => !sure(file));
    reach(sharded(route, flags, tests), tests.filter(sure));
    reach(doubted(route, `the patterns of ${suite.config ?? suite.runner} cannot be read`), unsure);
  }
}

function without(suites: Suite[], excluded: (file: string, suite: Suite) => boolean): Suite[] {
  return suites.map((suite) => ({ ...suite, tests: suite.tests.filter((file) => !excluded(file, suite)) }));
}

const VITEST_FLAGS = `c config r root dir project reporter outputFile(\\..*)? exclude shard t testNamePattern pool
  environment mode retry bail changed (test|hook)-?[tT]imeout (max|min)-?[wW]orkers coverage\\.(?!enabled|all).* browser\\.name`;

const vitest: Handler = (route, args) => {
  const { repo, cwd } = route;
  const flags = readFlags(args, VITEST_FLAGS);
  const [verb = ''] = flags.words;
  if (/^(list|bench|init)$/.test(verb) || flags.has('merge-reports', 'mergeReports')) return;
  const inCwd = (path?: string): string | undefined => (path === undefined ? undefined : resolve(cwd, path));
  const [root, dir] = [inCwd(flags.get('root', 'r')), inCwd(flags.get('dir'))];
  const named = flags.get('config', 'c');
  const config = named ? resolve(root ?? cwd, named) : findVitestConfig(repo, root ?? cwd);
  const projects = flags.all('project');
  const wanted = treeMatcher(projects.every((name) => name.startsWith('!')) ? ['**', ...projects] : projects);
  const excluded = treeMatcher(flags.all('exclude'));
  const chosen = vitestSuites(repo, cwd, config, { root, dir }).filter(
    ({ name, exact }) => wanted(name || 'unnamed') || !exact || projects.some(isUnknown),
  );
  const suites = without(chosen, (file, suite) => excluded(relative(suite.dir, file)));
  const words = verb === 'related' ? [] : flags.words.slice(/^(run|watch|dev)$/.test(verb) ? 1 : 0);
  // A number or a switch is the value of a flag that is not listed above.
  const filters = words.filter((word) => !/^(\d+%?|true|false|passed-only)$/.test(word));
  // A filter is a piece of the path. It is no glob, unless the shell has expanded it.
  record(route, flags, suites, filters, (filter, suite) => {
    const asPath = relative(suite.dir, resolve(cwd, filter)) + (filter.endsWith('/') ? '/' : '');
    const pieces = [filter, asPath].map((piece) => piece.replace(/:\d+$/, '').toLowerCase());
    return (file) => pieces.some((piece) => relative(suite.dir, file).toLowerCase().includes(piece));
  });
};

function byRegExp(cwd: string, filter: string): FileTest {
  const [matches, path] = [searchRegExp(filter.replace(/(:\d+)+$/, ''), 'i'), resolve(cwd, filter)];
  return (file) => matches(file) || isWithin(path, file);
}

const JEST_FLAGS = `c config t testNamePattern testPathPatterns? testPathIgnorePatterns selectProjects w maxWorkers
  testTimeout reporters shard env coverageDirectory coverageReporters outputFile rootDir testMatch testRegex`;

const jest: Handler = (route, args) => {
  const { repo, cwd } = route;
  const flags = readFlags(args, JEST_FLAGS);
  const [config] = flags.all('config', 'c').map((one) => resolve(cwd, one));
  const ignored = flags.all('testPathIgnorePatterns').map((one) => searchRegExp(one));
  const chosen = jestSuites(repo, repo.owner(cwd).dir, config).filter(
    ({ name }) => !flags.has('selectProjects') || flags.all('selectProjects').includes(name),
  );
  const suites = without(chosen, (file) => ignored.some((matches) => matches(file)));
  const filters = [...flags.words, ...flags.rest, ...flags.all('testPathPattern', 'testPathPatterns')];
  record(route, flags, suites, filters, (filter) => byRegExp(cwd, filter));
};

const PLAYWRIGHT_FLAGS = `c config project g grep grep-invert reporter j workers shard retries timeout output trace
  repeat-each max-failures browser`;

const playwright: Handler = (route, args) => {
  const { repo, cwd } = route;
  const flags = readFlags(args, PLAYWRIGHT_FLAGS);
  const projects = flags.all('project').filter((name) => !isUnknown(name));
  const suites = playwrightSuites(repo, resolve(cwd, flags.get('config', 'c') ?? '.'), projects);
  record(route, flags, suites, [...flags.words, ...flags.rest], (filter) => byRegExp(cwd, filter));
};

/** A runner that takes files, folders and globs. Without any, it takes what `fallback` matches, if that is known. */
function runByPaths(route: Route, runner: string, flags: Flags, fallback?: RegExp): void {
  const { repo, cwd } = route;
  const filters = [...flags.words, ...flags.rest, ...flags.all('spec')];
  const keep = (filter: string): FileTest => treeMatcher([resolve(cwd, filter).replace(/^\.$/, '**')]);
  const listed = filters.length > 0 && !filters.some(isUnknown);
  const byDefault: FileTest = (file) => isWithin(cwd, file) && (fallback?.test(relative(cwd, file)) ?? true);
  const picks = listed ? filters.map(keep) : [byDefault];
  const ignored = flags.all('ignore', 'exclude').map(keep);
  const tests = repo.tests.filter(
    (file) => picks.some((pick) => pick(file)) && !ignored.some((pick) => pick(file)),
  );
  const suite = { runner, name: '', dir: cwd, tests, exact: listed || fallback !== undefined, limits: [] };
  if (listed && tests.length === 0 && filters.some((one) => /^(\.\/)?(dist|build|out|lib)\b/.test(one)))
    mayRun(route, 'it runs compiled files', repo.owner(cwd).tests);
  else record(route, flags, [suite], filters, keep);
}

export function runNodeTests(route: Route, flags: Flags): void {
  if (isUnknown(route.cwd)) mayRun(route, 'its folder is known only at run time', ['.']);
  else runByPaths(route, 'node', flags, /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]s$/);
}

const OTHER_FLAGS = `r require import loader R reporter t timeout retries config g grep spec ui extension exclude ignore
  browser file`;

const mocha: Handler = (route, args) => {
  const { repo, cwd } = route;
  const flags = readFlags(args, OTHER_FLAGS);
  const configured =
    flags.has('config', 'extension') ||
    'mocha' in repo.owner(cwd).manifest ||
    [...repo.files].some((file) => file.includes('.mocharc') && isWithin(posix.dirname(file), cwd));
  const byDefault = flags.has('recursive') ? /^test\/.*\.[cm]?js$/ : /^test\/[^/]*\.[cm]?js$/;
  runByPaths(route, 'mocha', flags, configured ? undefined : byDefault);
};

/** `verb` is the word that makes the program run tests, if it needs one. */
function runner(follow: Handler, verb?: string): Handler {
  return (route, args) => {
    if (verb && args[0] !== verb) return;
    const paths = readFlags(args, 'c config root dir').all('c', 'config', 'root', 'dir');
    if ([route.cwd, ...paths].some(isUnknown))
      mayRun(route, 'its folder or config is known only at run time', [
        isUnknown(route.cwd) ? '.' : route.cwd,
      ]);
    else follow(route, args.slice(verb ? 1 : 0));
  };
}

/** A runner whose config is not read. Those with a verb, and uvu, take a config or a project and no files. */
function byArguments(name: string, verb?: string, fallback?: RegExp): [string, Handler] {
  const follow: Handler = (route, args) => {
    const flags = readFlags(args, OTHER_FLAGS);
    runByPaths(route, name, verb || name === 'uvu' ? { ...flags, words: [] } : flags, fallback);
  };
  return [name, runner(follow, verb)];
}

export const RUNNERS: Record<string, Handler> = {
  vitest: runner(vitest),
  jest: runner(jest),
  playwright: runner(playwright, 'test'),
  mocha: runner(mocha),
  ...Object.fromEntries([
    ...['_mocha', 'ava', 'tap', 'tape', 'jasmine', 'uvu', 'bun-test', 'borp'].map((name) =>
      byArguments(name),
    ),
    ...['ng', 'react-scripts', 'craco'].map((name) => byArguments(name, 'test')),
    byArguments('cypress', 'run', /\.cy\.|(^|\/)cypress\//),
    byArguments('karma', 'start'),
  ]),
};
