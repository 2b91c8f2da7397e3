// A test runner's command line: the suites that it loads, narrowed by its filters.
import { posix } from 'node:path';
import { oneOf, readFlags, type Flags } from './flags.ts';
import { mayRun } from './opaque.ts';
import { isUnknown, isWithin, relative, resolve, treeMatcher } from './paths.ts';
import { doubted, type Route, type Trace } from './reach.ts';
import {
  configAbove,
  configIn,
  jestSuites,
  playwrightSuites,
  searchRegExp,
  VITEST_CONFIGS,
  vitestSuites,
  type Limit,
  type Suite,
} from './suites.ts';

const LIMIT_FLAGS: Record<string, Limit['kind']> = {
  ...{ testTimeout: 'test', 'test-timeout': 'test', timeout: 'test' },
  ...{ hookTimeout: 'hook', 'hook-timeout': 'hook', retry: 'retries', retries: 'retries' },
};
const BY_TITLE = ['testNamePattern', 'test-name-pattern', 'test-only', 'grep', 'g', 'fgrep'];
/** How a test file says which runner it is for. */
const IMPORTS: Record<string, RegExp> = {
  vitest: /from ['"]vitest['"]/,
  playwright: /(from |require\()['"]@playwright\/test['"]/,
  node: /(from |require\()['"]node:test['"]/,
};

/** Turns a filter of the command line into a test of files. */
type Keep = (filter: string, suite: Suite) => (file: string) => boolean;

/** A shard gates its tests only together with all the others. */
function sharded({ shards }: Trace, route: Route, flags: Flags, tests: string[]): Route {
  const [, index, total] = /^(\d+)\/(\d+)$/.exec(flags.get('shard', 'test-shard') ?? '') ?? [];
  if (!index || (route.lenient ?? route.doubt)) return route;
  const key = [total, ...tests].join('\n');
  const met = (shards.get(key) ?? new Set<string>()).add(index);
  shards.set(key, met);
  return met.size < Number(total) ? doubted(route, `not all of the ${total} shards are run`) : route;
}

function record(
  trace: Trace,
  given: Route,
  flags: Flags,
  suites: Suite[],
  filters: string[],
  keep: Keep,
): void {
  if (flags.has('help', 'h', 'version', 'list', 'listTests', 'showConfig', 'typecheck.only')) return;
  const limits = Object.entries(LIMIT_FLAGS).flatMap(([name, kind]) =>
    flags
      .all(name)
      .flatMap((value) =>
        /^\d+$/.test(value) ? [{ name: `--${name}`, kind, value: Number(value), at: given.at }] : [],
      ),
  );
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
      .filter((file) => !foreign.some(([, imports]) => imports.test(trace.sources.text(file) ?? '')));
    trace.suites.push(suite, { ...suite, tests, limits });
    // Without its patterns, a runner is taken to test the package that it runs in. Of those below, nothing is known.
    const sure = (file: string): boolean =>
      suite.exact || trace.repo.owner(file) === trace.repo.owner(suite.dir);
    const why = `the patterns of ${suite.config ?? suite.runner} cannot be read`;
    trace.reaches.push(
      { route: sharded(trace, route, flags, tests), tests: tests.filter(sure) },
      { route: doubted(route, why), tests: tests.filter((file) => !sure(file)) },
    );
  }
}

const VITEST_FLAGS =
  oneOf(`c config r root dir project reporter outputFile(\\..*)? exclude shard t testNamePattern pool
  environment mode retry bail changed (test|hook)-?[tT]imeout (max|min)-?[wW]orkers coverage\\.(?!enabled|all).* browser\\.name`);

function vitest(trace: Trace, route: Route, args: string[]): void {
  const flags = readFlags(args, VITEST_FLAGS);
  const [verb = ''] = flags.words;
  if (/^(list|bench|init)$/.test(verb) || flags.has('merge-reports', 'mergeReports')) return;
  const path = (...names: string[]): string | undefined =>
    flags
      .all(...names)
      .map((one) => resolve(route.cwd, one))
      .at(-1);
  const root = path('root', 'r');
  const named = flags.get('config', 'c');
  const config = named
    ? resolve(root ?? route.cwd, named)
    : configAbove(trace, root ?? route.cwd, ...VITEST_CONFIGS);
  const projects = flags.all('project');
  const wanted = treeMatcher(projects.every((name) => name.startsWith('!')) ? ['**', ...projects] : projects);
  const excluded = treeMatcher(flags.all('exclude'));
  const suites = vitestSuites(trace, route.cwd, config, { root, dir: path('dir') })
    .filter(({ name, exact }) => wanted(name || 'unnamed') || !exact || projects.some(isUnknown))
    .map((suite) => ({
      ...suite,
      tests: suite.tests.filter((file) => !excluded(relative(suite.dir, file))),
    }));
  // A number or a switch is the value of a flag that is not listed above.
  const filters = (
    verb === 'related' ? [] : flags.words.slice(/^(run|watch|dev)$/.test(verb) ? 1 : 0)
  ).filter((word) => !/^(\d+%?|true|false|passed-only)$/.test(word));
  // A filter is a piece of the path. It is no glob, unless the shell has expanded it.
  record(trace, route, flags, suites, filters, (filter, { dir }) => {
    const asPath = relative(dir, resolve(route.cwd, filter)) + (filter.endsWith('/') ? '/' : '');
    const pieces = [filter, asPath].map((piece) => piece.replace(/:\d+$/, '').toLowerCase());
    return (file) => pieces.some((piece) => relative(dir, file).toLowerCase().includes(piece));
  });
}

const byRegExp =
  (cwd: string): Keep =>
  (filter) => {
    const [matches, path] = [searchRegExp(filter.replace(/(:\d+)+$/, ''), 'i'), resolve(cwd, filter)];
    return (file) => matches(file) || isWithin(path, file);
  };

function jest(trace: Trace, route: Route, args: string[]): void {
  const valued =
    oneOf(`c config t testNamePattern testPathPatterns? testPathIgnorePatterns selectProjects w maxWorkers
    testTimeout reporters shard env coverageDirectory coverageReporters outputFile rootDir testMatch testRegex`);
  const flags = readFlags(args, valued);
  const [config] = flags.all('config', 'c').map((one) => resolve(route.cwd, one));
  const ignored = flags.all('testPathIgnorePatterns').map((one) => searchRegExp(one));
  const suites = jestSuites(trace, trace.repo.owner(route.cwd).dir, config)
    .filter(({ name }) => !flags.has('selectProjects') || flags.all('selectProjects').includes(name))
    .map((suite) => ({
      ...suite,
      tests: suite.tests.filter((file) => !ignored.some((matches) => matches(file))),
    }));
  const filters = [...flags.words, ...flags.rest, ...flags.all('testPathPattern', 'testPathPatterns')];
  record(trace, route, flags, suites, filters, byRegExp(route.cwd));
}

function playwright(trace: Trace, route: Route, args: string[]): void {
  const valued = oneOf(
    'c config project g grep grep-invert reporter j workers shard retries timeout output trace repeat-each max-failures browser',
  );
  const flags = readFlags(args, valued);
  const given = resolve(route.cwd, flags.get('config', 'c') ?? '.');
  const isDir = trace.repo.dirs.has(given);
  const config = isDir ? configIn(trace, given, 'playwright.config') : given;
  const projects = flags.all('project').filter((name) => !isUnknown(name));
  const suites = playwrightSuites(trace, isDir ? given : route.cwd, config, projects);
  record(trace, route, flags, suites, [...flags.words, ...flags.rest], byRegExp(route.cwd));
}

/** A runner that takes files, folders and globs. Without any, it takes what `fallback` matches, if that is known. */
function byPaths(trace: Trace, route: Route, runner: string, flags: Flags, fallback?: RegExp): void {
  const filters = [...flags.words, ...flags.rest, ...flags.all('spec')];
  const keep = (filter: string): ((file: string) => boolean) =>
    treeMatcher([resolve(route.cwd, filter).replace(/^\.$/, '**')]);
  const listed = filters.length > 0 && !filters.some(isUnknown);
  const byDefault = (file: string): boolean =>
    isWithin(route.cwd, file) && (fallback?.test(relative(route.cwd, file)) ?? true);
  const picks = listed ? filters.map(keep) : [byDefault];
  const ignored = flags.all('ignore', 'exclude').map(keep);
  const tests = trace.repo.tests.filter(
    (file) => picks.some((pick) => pick(file)) && !ignored.some((pick) => pick(file)),
  );
  if (listed && tests.length === 0 && filters.some((one) => /^(\.\/)?(dist|build|out|lib)\b/.test(one))) {
    const { tests: own } = trace.repo.owner(route.cwd);
    mayRun(trace, route, 'it runs compiled files', own);
    return;
  }
  const suite = {
    runner,
    name: '',
    dir: route.cwd,
    tests,
    exact: listed || fallback !== undefined,
    limits: [],
  };
  record(trace, route, flags, [suite], filters, keep);
}

export function runNodeTests(trace: Trace, route: Route, flags: Flags): void {
  if (isUnknown(route.cwd)) {
    mayRun(trace, route, 'its folder is known only at run time', ['.']);
    return;
  }
  byPaths(trace, route, 'node', flags, /(^|\/)(test\/.*|test(-[^/]*)?|[^/]*[._-]test)\.[cm]?[jt]s$/);
}

/** Runners whose configs are not read, each with the word that makes it run tests. */
const OTHERS: Record<string, string> = {
  ...{ mocha: '', _mocha: '', ava: '', tap: '', tape: '', jasmine: '', uvu: '', 'bun-test': '', borp: '' },
  ...{ cypress: 'run', karma: 'start', ng: 'test', 'react-scripts': 'test', craco: 'test' },
};
const OTHER_FLAGS = oneOf(
  'r require import loader R reporter t timeout retries config g grep spec ui extension exclude ignore browser file',
);

/** What a runner takes by default, where no config can have changed that. */
function fallbackOf({ repo }: Trace, { cwd }: Route, name: string, flags: Flags): RegExp | undefined {
  if (name === 'cypress') return /\.cy\.|(^|\/)cypress\//;
  if (name !== 'mocha' || flags.has('config', 'extension') || 'mocha' in repo.owner(cwd).manifest)
    return undefined;
  if ([...repo.files].some((file) => file.includes('.mocharc') && isWithin(posix.dirname(file), cwd)))
    return undefined;
  return flags.has('recursive') ? /^test\/.*\.[cm]?js$/ : /^test\/[^/]*\.[cm]?js$/;
}

/** Says whether the program is a test runner. */
export function runRunner(trace: Trace, route: Route, name: string, args: string[]): boolean {
  const verb = name === 'playwright' ? 'test' : name === 'vitest' || name === 'jest' ? '' : OTHERS[name];
  if (typeof verb !== 'string') return false;
  if (verb && args[0] !== verb) return true;
  const own = args.slice(verb ? 1 : 0);
  const placed = [route.cwd, ...readFlags(own, oneOf('c config root dir')).all('c', 'config', 'root', 'dir')];
  if (placed.some(isUnknown))
    mayRun(trace, route, 'its folder or config is known only at run time', [
      isUnknown(route.cwd) ? '.' : route.cwd,
    ]);
  else if (name === 'vitest') vitest(trace, route, own);
  else if (name === 'jest') jest(trace, route, own);
  else if (name === 'playwright') playwright(trace, route, own);
  else {
    const flags = readFlags(own, OTHER_FLAGS);
    // These take a config or a project where the others take files.
    const words = verb || name === 'uvu' ? [] : flags.words;
    byPaths(trace, route, name, { ...flags, words }, fallbackOf(trace, route, name, flags));
  }
  return true;
}

/** Loads every runner config in the repository, whether a script names it or not. */
export function readConfigs(trace: Trace): void {
  for (const file of trace.repo.files) {
    const runner =
      /^(vitest|vite|jest|playwright)([.-][\w-]+)*\.(config|workspace)(\.[\w-]+)?\.([cm]?[jt]s|json)$/.exec(
        posix.basename(file),
      )?.[1];
    if (!runner || !trace.repo.counts(file)) continue;
    const dir = posix.dirname(file);
    if (runner === 'jest') trace.suites.push(...jestSuites(trace, dir, file));
    else if (runner === 'playwright') trace.suites.push(...playwrightSuites(trace, dir, file));
    else if (runner === 'vitest' || /\btest\s*:/.test(trace.sources.text(file) ?? ''))
      trace.suites.push(...vitestSuites(trace, dir, file.includes('.workspace.') ? undefined : file));
  }
}
