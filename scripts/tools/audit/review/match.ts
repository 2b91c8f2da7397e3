// Ties each case of a report to the code that declares it.
import path, { posix } from 'node:path';
import { squeezed } from '../../../../drivers/core/text.ts';
import { memoize } from '../repo/memoize.ts';
import { fromDisk, isWithin } from '../repo/paths.ts';
import type { Repo } from '../repo/repo.ts';
import { HOLE, type Declaration } from './declarations.ts';
import type { ReportedCase } from './reports.ts';
import { sourceReader } from './source.ts';

/** Runners join the titles of suites and test with " > ", " › " or a space. */
const flatten = (title: string): string => squeezed(` ${title} `.replace(/\s[>›](?=\s)/g, ''));

/** Whether a title is these pieces in order, with anything between them. */
function fits(title: string, [first = '', ...others]: string[]): boolean {
  const last = others.pop();
  if (last === undefined) return title === first;
  let at = title.startsWith(first) ? first.length : -1;
  for (const piece of others) {
    const found = at < 0 ? -1 : title.indexOf(piece, at);
    at = found < 0 ? -1 : found + piece.length;
  }
  return at >= 0 && title.slice(at).endsWith(last);
}

/** The items with the highest score. A negative score rules an item out. */
function pickBest<T>(items: T[], score: (item: T) => number): T[] {
  const scores = items.map(score);
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return items.filter((_, index) => scores[index] === best);
}

/** The files that a report's path may mean: those that share the longest ending with it. */
function locate(root: string, files: string[], given: string): string[] {
  const name = posix.normalize(given.replaceAll('\\', '/')).replace(/^(\.\.\/)+/, '');
  const here = path.isAbsolute(given) ? fromDisk(root, given) : '..';
  if (!here.startsWith('..')) return files.filter((file) => file === here);
  const ending = name.split('/').reverse();
  const isRelative = !path.win32.isAbsolute(name);
  return pickBest(files, (file) => {
    if (posix.basename(file) !== ending[0]) return -1;
    const parts = file.split('/').reverse();
    const differs = ending.findIndex((part, index) => part !== parts[index]);
    if (isRelative) return differs < 0 ? 0 : -1;
    return differs < 0 ? ending.length : differs;
  });
}

/** Gives the declarations that a case may come from. There is one, unless the report says too little to tell. */
export function caseMatcher(
  repo: Repo,
  declared: Declaration[],
): (one: ReportedCase, report: string) => Declaration[] {
  const byFile = new Map<string, Declaration[]>();
  for (const one of declared) byFile.set(one.file, [...(byFile.get(one.file) ?? []), one]);
  const testFiles = new Set(repo.tests);
  const shared = declared.filter(({ file }) => !testFiles.has(file));
  const files = [...new Set([...testFiles, ...byFile.keys()])];
  const findFiles = memoize((given: string) => locate(repo.root, files, given));
  const split = memoize(({ pattern }: Declaration) =>
    flatten(pattern)
      .split(HOLE)
      .map((piece) => piece.trim()),
  );
  const findSource = memoize(sourceReader(repo.root));

  return ({ file, line, title: reported }, report) => {
    const title = flatten(reported);
    /** More fixed text is a better fit. A function may declare a test inside suites that its caller names. */
    const score = (one: Declaration): number => {
      const pieces = split(one);
      const fixed = pieces.join('').length;
      if (fits(title, pieces)) return 3 * fixed + (pieces.length === 1 ? 2 : 1);
      return title.includes(` ${pieces[0] ?? ''}`) && fits(title, ['', ...pieces]) ? 3 * fixed : -1;
    };
    const inFile = file === undefined ? declared : findFiles(file).flatMap((one) => byFile.get(one) ?? []);
    const atLine = inFile.filter((one) => line !== undefined && one.line <= line && line <= one.endLine);
    // A title that is all holes fits anything, so it counts only in the file that the report names.
    const scoreAnywhere = (one: Declaration): number => (split(one).join('') ? score(one) : -1);
    let found = pickBest(atLine, score);
    if (found.length === 0) found = pickBest(inFile, file === undefined ? scoreAnywhere : score);
    if (found.length === 0) found = pickBest(shared, scoreAnywhere);
    if (found.length < 2) return found;

    const home = repo.owner(fromDisk(repo.root, path.resolve(report))).dir;
    found = pickBest(found, (one) => Number(isWithin(home, one.file)));
    // Tables whose title is just "%s" are told apart by their rows.
    const row = reported.split(/ [>›] /).at(-1) ?? '';
    return pickBest(found, (one) => {
      const test = one.pattern.includes(HOLE) && findSource(one);
      return Number(typeof test === 'object' && test.source.includes(row));
    });
  };
}
