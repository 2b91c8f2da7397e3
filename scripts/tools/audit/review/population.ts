// The test cases that a sample is drawn from.
import { UsageError } from '../../../../drivers/core/errors.ts';
import { readText } from '../repo/documents.ts';
import { CODE, type Repo } from '../repo/repo.ts';
import { HOLE, type Declaration } from './declarations.ts';
import { caseMatcher } from './match.ts';
import { readReport } from './reports.ts';
import { parseTests } from './source.ts';

export interface TestCase extends Declaration {
  /** The title under which it ran, if the code makes its title at run time. */
  case?: string;
}

export interface Population {
  cases: TestCase[];
  /** Declared, and run in none of the reports. */
  neverRan: Declaration[];
  /** Cases that ran and cannot be drawn, since their source is not known. */
  unmatched: { report: string; file?: string; title: string; reason: string }[];
  unparsed: { file: string; reason: string }[];
}

/** A shared suite is a function that declares tests when a test file calls it. */
function findSharedSuites(repo: Repo): string[] {
  const tests = new Set(repo.tests);
  return [...repo.files].filter((file) => {
    const text = CODE.test(file) && !tests.has(file) && repo.counts(file) && readText(repo.root, file);
    return text && /^[ \t]*(it|test)[\w.]*\(/m.test(text) && /^import [^;'"]*\b(it|test)\b/m.test(text);
  });
}

function readDeclared(repo: Repo): Pick<Population, 'unparsed'> & { declared: Declaration[] } {
  const unparsed: Population['unparsed'] = [];
  const declared = [...repo.tests, ...findSharedSuites(repo)].sort().flatMap((file) => {
    const parsed = parseTests(repo.root, file);
    if (!(parsed instanceof SyntaxError)) return parsed.tests.map(({ declaration }) => declaration);
    unparsed.push({ file, reason: parsed.message });
    return [];
  });
  return { declared, unparsed };
}

export function readPopulation(repo: Repo, reports: string[]): Population {
  const reported = reports.map((report) => ({ report, all: readReport(report) }));
  const { declared, unparsed } = readDeclared(repo);
  if (reports.length === 0)
    return { cases: declared.filter(({ hasBody }) => hasBody), neverRan: [], unmatched: [], unparsed };

  const match = caseMatcher(repo, declared);
  const titlesRun = new Map<Declaration, Set<string | undefined>>();
  const mayHaveRun = new Set<Declaration>();
  const unmatched: Population['unmatched'] = [];
  for (const { report, all } of reported) {
    const turns = new Map<Declaration | undefined, number>();
    for (const one of all) {
      let found = match(one, report);
      const [first] = found;
      // Tests that share a file and a fixed title are reported in the order in which they are declared.
      if (
        found.every(
          ({ file, title, pattern }) =>
            file === first?.file && title === first.title && !pattern.includes(HOLE),
        )
      ) {
        const turn = turns.get(first) ?? 0;
        turns.set(first, turn + 1);
        found = found.filter((_, index) => index === turn % found.length);
      }
      if (!one.ran) continue;
      for (const declaration of found) mayHaveRun.add(declaration);
      const [only] = found;
      if (only && found.length === 1) {
        // A retry, another project or another report of the same case adds nothing.
        const title = only.pattern.includes(HOLE) ? one.title.replaceAll(' › ', ' > ') : undefined;
        titlesRun.set(only, (titlesRun.get(only) ?? new Set<string | undefined>()).add(title));
      } else {
        const reason = only ? `${found.length} declarations fit it` : 'no declaration fits it';
        unmatched.push({ report, file: one.file, title: one.title, reason });
      }
    }
  }
  if (titlesRun.size === 0)
    throw new UsageError(
      `No case in ${reports.join(', ')} both ran and is declared in ${repo.root}.`,
      'Give a report of a run of this repository, at this commit.',
    );
  return {
    cases: [...titlesRun].flatMap(([one, titles]) => [...titles].map((title) => ({ ...one, case: title }))),
    neverRan: declared.filter((one) => !mayHaveRun.has(one)),
    unmatched,
    unparsed,
  };
}
