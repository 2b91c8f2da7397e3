// The suites that a config of Vitest, Jest or Playwright describes.
import { posix } from 'node:path';
import type { Place } from './documents.ts';
import { absolute, isWithin, matcher, resolve, treeMatcher } from './paths.ts';
import type { Trace } from './reach.ts';
import { exported, field, Fields, merge, OPEN, VITEST_DEFAULTS } from './static-value.ts';

export interface Limit {
  name: string;
  kind: 'test' | 'hook' | 'assertion' | 'retries';
  /** Null if it is no constant. */
  value: number | null;
  at: Place;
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

export function configIn({ repo }: Trace, dir: string, ...names: string[]): string | undefined {
  return names
    .flatMap((name) => EXTENSIONS.map((extension) => posix.join(dir, `${name}.${extension}`)))
    .find((file) => repo.files.has(file));
}

export function configAbove(trace: Trace, dir: string, ...names: string[]): string | undefined {
  const parent = posix.dirname(dir);
  return (
    configIn(trace, dir, ...names) ?? (parent === dir ? undefined : configAbove(trace, parent, ...names))
  );
}

const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
const texts = (value: unknown): string[] => listOf(value).filter((item) => typeof item === 'string');
const isStatic = (...values: unknown[]): boolean => !values.flat().includes(OPEN);
const below = ({ repo }: Trace, dir: string): string[] => repo.tests.filter((file) => isWithin(dir, file));

function limitsOf(settings: unknown, kinds: Record<string, Limit['kind']>): Limit[] {
  return Object.entries(kinds).flatMap(([name, kind]) => {
    const entry = settings instanceof Fields ? settings.get(name) : undefined;
    const value = entry?.value instanceof Fields ? field(entry.value, 'count') : entry?.value;
    return entry && value !== undefined
      ? [{ name, kind, value: typeof value === 'number' ? value : null, at: entry.at }]
      : [];
  });
}

/** Whether a file matches globs that start from `dir`, and may lead out of it. */
function globsFrom(dir: string, globs: string[], match = matcher): (file: string) => boolean {
  const outside = (glob: string): boolean => /^(\.\.)?\//.test(glob);
  const [inner, outer] = [
    match(globs.filter((glob) => !outside(glob))),
    match(globs.filter(outside).map((glob) => resolve(dir, glob))),
  ];
  return (file) =>
    (isWithin(dir, file) && inner(dir === '.' ? file : file.slice(dir.length + 1))) || outer(file);
}

export function searchRegExp(source: string, flags = ''): (file: string) => boolean {
  try {
    const pattern = new RegExp(source, flags);
    return (file) => pattern.test(absolute(file));
  } catch {
    return (file) => file.includes(source);
  }
}

/** The configs and folders that a `projects` glob names. */
function projectsAt({ repo }: Trace, dir: string, globs: string[]): string[] {
  const matches = globsFrom(dir, globs);
  return [...repo.dirs, ...repo.files].filter(
    (path) => (repo.dirs.has(path) || path.includes('.config.')) && matches(path),
  );
}

export const VITEST_CONFIGS = ['vitest.config', 'vite.config'];

export function vitestSuites(
  trace: Trace,
  cwd: string,
  config?: string,
  given: { root?: string; dir?: string } = {},
): Suite[] {
  const load = (file?: string): unknown => (file ? exported(trace.sources, file) : undefined);
  const rootOf = (value: unknown, from: string): string =>
    resolve(from, texts(field(value, 'test', 'root'))[0] ?? texts(field(value, 'root'))[0] ?? '.');
  const suite = (value: unknown, root: string, file?: string): Suite => {
    const test = field(value, 'test');
    const [include, exclude, folder] = ['include', 'exclude', 'dir'].map((key) => field(test, key));
    const dir = given.dir ?? resolve(root, texts(folder)[0] ?? '.');
    const included = globsFrom(dir, texts(include ?? VITEST_DEFAULTS.include));
    const excluded = globsFrom(dir, texts(exclude), treeMatcher);
    const exact = isStatic(include, exclude, folder, field(value, 'root'), field(test, 'root'));
    return {
      ...{ runner: 'vitest', config: file, dir, exact },
      name:
        texts(field(test, 'name'))[0] ??
        texts(field(test, 'name', 'label'))[0] ??
        trace.repo.owner(root).name ??
        '',
      tests: (exact ? trace.repo.tests.filter(included) : below(trace, dir)).filter((one) => !excluded(one)),
      limits: limitsOf(test, { testTimeout: 'test', hookTimeout: 'hook', retry: 'retries' }),
    };
  };
  const top = load(config);
  const root = given.root ?? rootOf(top, cwd);
  const projects =
    field(top, 'test', 'projects') ??
    field(top, 'test', 'workspace') ??
    load(configIn(trace, root, 'vitest.workspace'));
  if (!Array.isArray(projects)) return [suite(top, root, config)];
  const inline = listOf(projects).filter((project) => typeof project !== 'string');
  return [
    ...inline.map((project) => {
      const parent = field(project, 'extends');
      const base = parent === true ? top : load(texts(parent).map((file) => resolve(root, file))[0]);
      return suite(merge(base, project), rootOf(project, root), config);
    }),
    ...projectsAt(trace, root, texts(projects)).map((path) => {
      const isDir = trace.repo.dirs.has(path);
      const file = isDir ? configIn(trace, path, ...VITEST_CONFIGS) : path;
      return suite(load(file), rootOf(load(file), isDir ? path : posix.dirname(path)), file);
    }),
  ];
}

const JEST_MATCH = ['**/__tests__/**/*.?([mc])[jt]s?(x)', '**/?(*.)+(spec|test).?([mc])[jt]s?(x)'];

export function jestSuites(trace: Trace, cwd: string, given?: string, nested = false): Suite[] {
  const config = given ?? configIn(trace, cwd, 'jest.config') ?? configIn(trace, cwd, 'package');
  const loaded = config && exported(trace.sources, config);
  const top = config?.endsWith('package.json') ? field(loaded, 'jest') : loaded;
  const suite = (value: unknown): Suite => {
    const keys = ['rootDir', 'roots', 'testMatch', 'testRegex', 'testPathIgnorePatterns'];
    const [rootDir, ...patterns] = keys.map((key) => field(value, key));
    const dir = resolve(
      config ? posix.dirname(config) : cwd,
      texts(rootDir)[0]?.replace('<rootDir>', '.') ?? '.',
    );
    const [roots = [], globs = [], regexes = [], ignored = []] = patterns.map((list) =>
      texts(list).map((text) => text.replace('<rootDir>', absolute(dir).replace(/\/$/, ''))),
    );
    const byGlob = matcher(globs.length > 0 ? globs : JEST_MATCH);
    const picks =
      regexes.length > 0
        ? regexes.map((one) => searchRegExp(one))
        : [(file: string) => byGlob(absolute(file))];
    const exact = isStatic(rootDir, ...patterns);
    const tests = (roots.length > 0 ? roots : ['.'])
      .flatMap((root) => below(trace, resolve(dir, root)))
      .filter(
        (file) =>
          (!exact || picks.some((pick) => pick(file))) && !ignored.some((one) => searchRegExp(one)(file)),
      );
    const name = texts(field(value, 'displayName'))[0] ?? '';
    return {
      runner: 'jest',
      name,
      config,
      dir,
      exact,
      tests,
      limits: [value, top].flatMap((one) => limitsOf(one, { testTimeout: 'test' })),
    };
  };
  const projects = field(top, 'projects');
  if (nested || !Array.isArray(projects)) return [suite(top)];
  const globs = texts(projects).map((glob) => glob.replace('<rootDir>/', ''));
  return [
    ...listOf(projects)
      .filter((project) => typeof project !== 'string')
      .map(suite),
    ...projectsAt(trace, suite(top).dir, globs).flatMap((path) =>
      trace.repo.dirs.has(path)
        ? jestSuites(trace, path, undefined, true)
        : jestSuites(trace, cwd, path, true),
    ),
  ];
}

export function playwrightSuites(
  trace: Trace,
  cwd: string,
  config: string | undefined,
  wanted: string[] = [],
): Suite[] {
  const top = config && exported(trace.sources, config);
  const listed = field(top, 'projects');
  const projects = Array.isArray(listed) ? listOf(listed) : [listed];
  const nameOf = (project: unknown): string => texts(field(project, 'name'))[0] ?? '';
  const chosen = new Set(
    projects.filter((one) => one === OPEN || wanted.length === 0 || matcher(wanted)(nameOf(one))),
  );
  for (const project of chosen)
    for (const other of projects)
      if (texts(field(project, 'dependencies')).includes(nameOf(other))) chosen.add(other);
  const matches = (patterns: unknown, file: string): boolean =>
    listOf(patterns).some((one) =>
      one instanceof RegExp
        ? one.test(absolute(file))
        : matcher(texts(one).map((glob) => glob.replace(/^(?!\*\*\/)/, '**/')))(file),
    );
  return [...chosen].map((project) => {
    // A device that is spread into a project sets none of these.
    const setting = (key: string): unknown =>
      (project instanceof Fields ? project.get(key)?.value : project) ?? field(top, key);
    const [folder, match = '**/*.@(spec|test).?(c|m)[jt]s?(x)', ignore] = [
      'testDir',
      'testMatch',
      'testIgnore',
    ].map(setting);
    const dir = resolve(
      config ? posix.dirname(config) : cwd,
      texts(folder)[0] ?? texts(field(top, 'testDir'))[0] ?? '.',
    );
    const exact = isStatic(folder, match, ignore);
    return {
      ...{ runner: 'playwright', name: nameOf(project), config, dir, exact },
      tests: below(trace, dir).filter((file) => (!exact || matches(match, file)) && !matches(ignore, file)),
      limits: [project, top].flatMap((one) => [
        ...limitsOf(one, { timeout: 'test' }),
        ...limitsOf(field(one, 'expect'), { timeout: 'assertion' }),
      ]),
    };
  });
}
