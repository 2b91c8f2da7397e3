// The suites that a config of Vitest, Jest or Playwright describes.
import { posix } from 'node:path';
import type { Position } from '../repo/documents.ts';
import { absolute, isWithin, matcher, relative, resolve, treeMatcher, type FileTest } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';
import { exported, field, Fields, merge, OPEN, texts, VITEST_DEFAULTS } from '../repo/static-value.ts';

export interface Limit {
  name: string;
  kind: 'test' | 'hook' | 'assertion' | 'retries';
  /** Null if it is no constant. */
  value: number | null;
  at: Position;
}

export interface Suite {
  runner: string;
  /** The project's name. */
  name: string;
  config?: string;
  /** The folder that patterns start from. */
  dir: string;
  tests: string[];
  /** False if the patterns cannot be read. `tests` then holds all below `dir`. */
  exact: boolean;
  limits: Limit[];
}

const EXTENSIONS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'];
const VITEST_CONFIGS = ['vitest.config', 'vite.config'];

function findConfig(repo: Repo, dir: string, ...names: string[]): string | undefined {
  return names
    .flatMap((name) => EXTENSIONS.map((extension) => posix.join(dir, `${name}.${extension}`)))
    .find((file) => repo.files.has(file));
}

/** Vitest looks upwards for its config. */
export function findVitestConfig(repo: Repo, dir: string): string | undefined {
  const found = findConfig(repo, dir, ...VITEST_CONFIGS);
  return found ?? (dir === posix.dirname(dir) ? undefined : findVitestConfig(repo, posix.dirname(dir)));
}

/** A field of a config, if it is text. */
const text = (value: unknown, ...keys: string[]): string | undefined => texts(field(value, ...keys))[0];
const isStatic = (...values: unknown[]): boolean => !values.flat().includes(OPEN);
const below = (repo: Repo, dir: string): string[] => repo.tests.filter((file) => isWithin(dir, file));

function readLimits(settings: unknown, kinds: Record<string, Limit['kind']>): Limit[] {
  return Object.entries(kinds).flatMap(([name, kind]) => {
    const entry = settings instanceof Fields ? settings.get(name) : undefined;
    const value = entry?.value instanceof Fields ? field(entry.value, 'count') : entry?.value;
    if (!entry || value === undefined) return [];
    return { name, kind, value: typeof value === 'number' ? value : null, at: entry.at };
  });
}

/** Whether a file matches globs that start from `dir`, and may lead out of it. */
function globsFrom(dir: string, globs: string[], match = matcher): FileTest {
  const leadsOut = (glob: string): boolean => /^(\.\.)?\//.test(glob);
  const inner = match(globs.filter((glob) => !leadsOut(glob)));
  const outer = match(globs.filter(leadsOut).map((glob) => resolve(dir, glob)));
  return (file) => (isWithin(dir, file) && inner(relative(dir, file))) || outer(file);
}

export function searchRegExp(source: string, flags = ''): FileTest {
  try {
    const pattern = new RegExp(source, flags);
    return (file) => pattern.test(absolute(file));
  } catch {
    return (file) => file.includes(source);
  }
}

/** The folders and configs that the globs in a list of projects name. */
function findProjects(repo: Repo, dir: string, projects: unknown[]): { dir: string; config?: string }[] {
  const globs = texts(projects).map((glob) => glob.replace('<rootDir>/', ''));
  return [...repo.dirs, ...[...repo.files].filter((file) => file.includes('.config.'))]
    .filter(globsFrom(dir, globs))
    .map((path) => (repo.dirs.has(path) ? { dir: path } : { dir: posix.dirname(path), config: path }));
}

const isInline = (project: unknown): boolean => typeof project !== 'string';

export function vitestSuites(
  repo: Repo,
  cwd: string,
  config?: string,
  given: { root?: string; dir?: string } = {},
): Suite[] {
  const findRoot = (value: unknown, from: string): string =>
    resolve(from, text(value, 'test', 'root') ?? text(value, 'root') ?? '.');
  const suite = (value: unknown, root: string, file?: string): Suite => {
    const test = field(value, 'test');
    const [include, exclude, folder] = ['include', 'exclude', 'dir'].map((key) => field(test, key));
    const dir = given.dir ?? resolve(root, text(folder) ?? '.');
    const included = globsFrom(dir, texts(include ?? VITEST_DEFAULTS.include));
    const excluded = globsFrom(dir, texts(exclude), treeMatcher);
    const exact = isStatic(include, exclude, folder, field(value, 'root'), field(test, 'root'));
    const name = text(test, 'name') ?? text(test, 'name', 'label') ?? repo.owner(root).name ?? '';
    const tests = (exact ? repo.tests.filter(included) : below(repo, dir)).filter((one) => !excluded(one));
    const limits = readLimits(test, { testTimeout: 'test', hookTimeout: 'hook', retry: 'retries' });
    return { runner: 'vitest', name, config: file, dir, tests, exact, limits };
  };
  const load = (file?: string): unknown => file && exported(repo, file);
  const top = load(config);
  const root = given.root ?? findRoot(top, cwd);
  const projects =
    field(top, 'test', 'projects') ??
    field(top, 'test', 'workspace') ??
    load(findConfig(repo, root, 'vitest.workspace'));
  if (!Array.isArray(projects)) return [suite(top, root, config)];
  return [
    ...projects.filter(isInline).map((project) => {
      const parent = field(project, 'extends');
      const base = parent === true ? top : load(texts(parent).map((file) => resolve(root, file))[0]);
      return suite(merge(base, project), findRoot(project, root), config);
    }),
    ...findProjects(repo, root, projects).map(
      ({ dir, config: file = findConfig(repo, dir, ...VITEST_CONFIGS) }) =>
        suite(load(file), findRoot(load(file), dir), file),
    ),
  ];
}

const JEST_MATCH = ['**/__tests__/**/*.?([mc])[jt]s?(x)', '**/?(*.)+(spec|test).?([mc])[jt]s?(x)'];

export function jestSuites(repo: Repo, cwd: string, given?: string, nested = false): Suite[] {
  const config = given ?? findConfig(repo, cwd, 'jest.config', 'package');
  const loaded = config && exported(repo, config);
  const top = config?.endsWith('package.json') ? field(loaded, 'jest') : loaded;
  const suite = (value: unknown): Suite => {
    const keys = ['rootDir', 'roots', 'testMatch', 'testRegex', 'testPathIgnorePatterns'];
    const [rootDir, ...patterns] = keys.map((key) => field(value, key));
    const dir = resolve(
      config ? posix.dirname(config) : cwd,
      text(rootDir)?.replace('<rootDir>', '.') ?? '.',
    );
    const [roots = [], globs = [], regexes = [], ignored = []] = patterns.map((list) =>
      texts(list).map((one) => one.replace('<rootDir>', absolute(dir).replace(/\/$/, ''))),
    );
    const byGlob = matcher(globs.length > 0 ? globs : JEST_MATCH);
    const search = (sources: string[], file: string): boolean =>
      sources.some((one) => searchRegExp(one)(file));
    const picks: FileTest = (file) => (regexes.length > 0 ? search(regexes, file) : byGlob(absolute(file)));
    const exact = isStatic(rootDir, ...patterns);
    const tests = (roots.length > 0 ? roots : ['.'])
      .flatMap((root) => below(repo, resolve(dir, root)))
      .filter((file) => (!exact || picks(file)) && !search(ignored, file));
    const limits = [value, top].flatMap((one) => readLimits(one, { testTimeout: 'test' }));
    return { runner: 'jest', name: text(value, 'displayName') ?? '', config, dir, tests, exact, limits };
  };
  const projects = field(top, 'projects');
  if (nested || !Array.isArray(projects)) return [suite(top)];
  return [
    ...projects.filter(isInline).map(suite),
    ...findProjects(repo, suite(top).dir, projects).flatMap((one) =>
      jestSuites(repo, one.dir, one.config, true),
    ),
  ];
}

const PLAYWRIGHT_MATCH = '**/*.@(spec|test).?(c|m)[jt]s?(x)';

/** `given` is a config, or the folder of one. */
export function playwrightSuites(repo: Repo, given: string, wanted: string[] = []): Suite[] {
  const config = repo.dirs.has(given) ? findConfig(repo, given, 'playwright.config') : given;
  const home = config ? posix.dirname(config) : given;
  const top = config && exported(repo, config);
  const projects = [field(top, 'projects')].flat();
  const readName = (project: unknown): string => text(project, 'name') ?? '';
  const chosen = new Set(
    projects.filter((one) => one === OPEN || wanted.length === 0 || matcher(wanted)(readName(one))),
  );
  for (const project of chosen)
    for (const other of projects)
      if (texts(field(project, 'dependencies')).includes(readName(other))) chosen.add(other);
  const matches = (patterns: unknown, file: string): boolean =>
    [patterns].flat().some((one) => one instanceof RegExp && one.test(absolute(file))) ||
    texts(patterns).some((glob) => matcher([glob.replace(/^(?!\*\*\/)/, '**/')])(file));
  return [...chosen].map((project) => {
    // A device that is spread into a project sets none of these.
    const setting = (key: string): unknown =>
      (project instanceof Fields ? project.get(key)?.value : project) ?? field(top, key);
    const [folder, match = PLAYWRIGHT_MATCH, ignore] = ['testDir', 'testMatch', 'testIgnore'].map(setting);
    const dir = resolve(home, text(folder) ?? text(top, 'testDir') ?? '.');
    const exact = isStatic(folder, match, ignore);
    const tests = below(repo, dir).filter(
      (file) => (!exact || matches(match, file)) && !matches(ignore, file),
    );
    const limits = [project, top].flatMap((one) => [
      ...readLimits(one, { timeout: 'test' }),
      ...readLimits(field(one, 'expect'), { timeout: 'assertion' }),
    ]);
    return { runner: 'playwright', name: readName(project), config, dir, tests, exact, limits };
  });
}

const CONFIG_NAME =
  /^(vitest|vite|jest|playwright)([.-][\w-]+)*\.(config|workspace)(\.[\w-]+)?\.([cm]?[jt]s|json)$/;

/** The suites of every runner config in the repository, whether a script names it or not. */
export function readConfigs(repo: Repo): Suite[] {
  return [...repo.files].flatMap((file) => {
    const runner = CONFIG_NAME.exec(posix.basename(file))?.[1];
    if (!runner || !repo.counts(file)) return [];
    if (runner === 'jest') return jestSuites(repo, posix.dirname(file), file);
    if (runner === 'playwright') return playwrightSuites(repo, file);
    if (runner === 'vite' && !/\btest\s*:/.test(repo.text(file) ?? '')) return [];
    return vitestSuites(repo, posix.dirname(file), file.includes('.workspace.') ? undefined : file);
  });
}
