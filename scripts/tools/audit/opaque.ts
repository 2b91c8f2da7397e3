// Programs that cannot be followed. They gate nothing; the question is which tests they may run.
import { posix } from 'node:path';
import { excerpt } from '../../../drivers/core/text.ts';
import { readNodeScript } from './node-script.ts';
import { runScript } from './package-managers.ts';
import { isUnknown, isWithin, resolve, shown, UNKNOWN } from './paths.ts';
import { doubted, type Route, type Trace } from './reach.ts';
import { CODE } from './repo.ts';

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

export function mayRun(trace: Trace, route: Route, why: string, paths: readonly string[]): void {
  const tests = trace.repo.tests.filter((file) => paths.some((dir) => isWithin(dir, file)));
  trace.reaches.push({ route: doubted(route, why), tests });
}

/** The packages, folders and test files that some words name. */
function named({ repo }: Trace, cwd: string, words: readonly string[]): string[] {
  return words.flatMap((word) => {
    const value = word.replace(/^--?[\w-]+=/, '');
    const byName = repo.packages.find(({ name, dir }) => name === value && dir !== '.');
    const paths = [cwd, '.'].map((from) => resolve(from, value.replace(/\*.*/, '')));
    const there = paths.find(
      (one) => one !== '.' && one !== cwd && (repo.dirs.has(one) || repo.tests.includes(one)),
    );
    return byName?.dir ?? there ?? [];
  });
}

/** `script` is the file that the command runs, if it is one. */
export function runOpaque(trace: Trace, route: Route, words: string[], script?: string): void {
  const [program = '', ...others] = words;
  const args = program === 'node' ? others.slice(1) : others;
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const name = posix.basename(program);
  if ((!script && HARMLESS.test(name)) || OTHER_WORK.test(operands[0] ?? '')) return;
  const told = operands.some((arg) => /^(tests?|e2e)($|:)/.test(arg));
  const source = script && CODE.test(script) ? readNodeScript(trace, script) : undefined;
  if (source)
    trace.reaches.push({ route, tests: source.imported.filter((file) => trace.repo.tests.includes(file)) });
  const why = `${excerpt(shown(words.join(' ')), 100)} cannot be followed`;
  if (
    source?.commands.some((text) => /^(npm )?publish\b/.test(text)) &&
    !source.commands.join().includes('--ignore-scripts')
  )
    for (const dir of named(trace, route.cwd, args))
      runScript(trace, doubted(route, why), trace.repo.owner(dir), 'prepublishOnly', []);

  let suspect =
    told ||
    NAMED_FOR_TESTS.test(name === 'node' ? posix.basename(script ?? '') : name) ||
    /^test\b/.test(route.script ?? '');
  if (source)
    suspect =
      source.loadsRunner || (source.open && told) || source.commands.some((text) => STARTS_TESTS.test(text));
  else if (GENERAL.test(name))
    suspect = args.some(
      (arg) => TESTING.test(arg) || /^(ci|check|verify)$|\b(npm test|vitest|jest)\b/.test(arg),
    );
  // A whole step that is one expression can be anything.
  if (!suspect && !(program === UNKNOWN && args.length === 0 && !route.script && route.at === route.step))
    return;

  // What its arguments name; else what its source names; else all below where it runs.
  const home = isUnknown(route.cwd) ? '.' : trace.repo.owner(route.cwd).dir;
  const byArgs = named(trace, route.cwd, args);
  const bySource = named(trace, route.cwd, source?.strings.filter((text) => text.includes('/')) ?? []);
  const holdsPackage = (path: string): boolean => trace.repo.packages.some(({ dir }) => isWithin(path, dir));
  const holdsTests = (path: string): boolean => trace.repo.tests.some((file) => isWithin(path, file));
  const paths = (
    byArgs.some(holdsTests) ? [...byArgs, ...bySource.filter((path) => !holdsPackage(path))] : bySource
  ).filter(holdsTests);
  mayRun(trace, route, why, paths.length > 0 ? paths : [home]);
}
