import path from 'node:path';
import { count, squeezed } from '../../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../../exit-codes.ts';
import { printJson, Terminal } from '../../../report/terminal.ts';
import { where, type Position } from '../repo/documents.ts';
import { CANDIDATES } from './candidates.ts';
import { checkReviews, type CheckedTest, type Review, type ReviewFlags } from './review.ts';
import { drawSample, type Drawing, type SampleFlags } from './sample.ts';
import { SAMPLE_FILE } from './stored.ts';

const LISTED = 10;

const nameTest = (test: Position & { title: string; case?: string }): string =>
  `${where(test)}  ${squeezed(test.case ?? test.title)}`;

function printTable(terminal: Terminal, head: string[], rows: [string, ...number[]][]): void {
  const cells = [
    head,
    ...rows.map(([area, ...counts]) => [area === '.' ? '(root)' : squeezed(area), ...counts.map(String)]),
  ];
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  for (const row of cells) {
    const line = row
      .map((cell, column) => cell[column ? 'padStart' : 'padEnd'](widths[column] ?? 0))
      .join('  ');
    terminal.line(row === head ? ['bold', line] : line);
  }
  terminal.line();
}

/** `rest` says where the items are that do not fit. Without it, all are printed. */
function printList(terminal: Terminal, title: string, items: string[], rest?: string): void {
  if (items.length === 0) return;
  terminal.line(['bold', `${title} (${items.length})`]);
  for (const item of rest ? items.slice(0, LISTED) : items)
    terminal.line(`  ${item.replaceAll('\n', '\n    ')}`);
  if (rest && items.length > LISTED) terminal.line(['dim', `  and ${items.length - LISTED} more, ${rest}`]);
  terminal.line();
}

function printDrawing(terminal: Terminal, { folder, sample, forms }: Drawing): void {
  const { areas, reports, seed, outsideAreas, unmatched, unparsed } = sample;
  const hasReports = reports.length > 0;
  printTable(
    terminal,
    ['Area', hasReports ? 'Ran' : 'Declared', 'Drawn', ...(hasReports ? ['Never ran'] : [])],
    areas.map(({ name, population, tests, neverRan }) => [
      name,
      population,
      tests.length,
      ...(hasReports ? [neverRan.length] : []),
    ]),
  );
  const print = (title: string, items: string[]): void =>
    printList(terminal, title, [...new Set(items)], `in ${SAMPLE_FILE}`);
  print(
    'Candidates to look at, which are not confirmed defects',
    areas
      .flatMap(({ tests }) => tests)
      .flatMap(({ file, candidates }) =>
        candidates.map(({ kind, line }) => `${where({ file, line })}  ${CANDIDATES[kind]}`),
      ),
  );
  print(
    'Declared, and run in none of the reports',
    areas.flatMap(({ neverRan }) => neverRan.map(nameTest)),
  );
  print(
    'Cases that ran and cannot be drawn, since their source is not known',
    unmatched.map(({ report, file = report, title, reason }) => `${file}  ${squeezed(title)}: ${reason}`),
  );
  print(
    'Files that do not parse, so that their tests cannot be drawn',
    unparsed.map(({ file, reason }) => `${file}  ${reason}`),
  );
  if (outsideAreas > 0) terminal.line(`No area holds ${count(outsideAreas, 'other test')}.`);
  const kept = forms.kept > 0 ? `, and kept ${count(forms.kept, 'form')} with answers` : '';
  terminal.line(
    `Drew ${count(forms.written + forms.kept, 'test')} from ${count(areas.length, 'area')} with the seed ${seed}.`,
  );
  terminal.line(
    `Wrote ${path.join(folder, SAMPLE_FILE)} and ${count(forms.written, 'blank form')} beside it${kept}.`,
  );
  terminal.line('Fill in the forms, and then run "platform-e2e audit review".');
}

function printReview(terminal: Terminal, { verdict, seed, policy, areas, totals, breaches }: Review): void {
  printTable(
    terminal,
    ['Area', 'Tests', 'Drawn', 'Reviewed', 'Outstanding', 'Stale', 'Weak'],
    areas.map((area) => [
      area.name,
      area.population,
      area.sampled,
      area.reviewed,
      area.outstanding,
      area.stale,
      area.weak,
    ]),
  );
  const tests = areas.flatMap((area) => area.tests);
  const describe = (pick: (test: CheckedTest) => boolean): string[] =>
    tests
      .filter(pick)
      .map((test) => `${nameTest(test)}\n${test.form}${test.reason ? `: ${test.reason}.` : ''}`);
  printList(
    terminal,
    'Reviewed and found weak',
    describe((test) => test.verdict === 'weak'),
  );
  printList(
    terminal,
    'Stale',
    describe(({ status }) => status === 'stale'),
  );
  // Those with a reason come first, since they need more than a reviewer.
  const outstanding = [true, false].flatMap((explained) =>
    describe(({ status, reason }) => status === 'outstanding' && Boolean(reason) === explained),
  );
  printList(terminal, 'Outstanding', outstanding, 'which --json lists');

  const { population, sampled, reviewed, modelLabelled } = totals;
  if (modelLabelled > 0) terminal.line(`Model-labelled reviews: ${modelLabelled} of ${reviewed}.`);
  terminal.line(
    `The sample was drawn from ${count(population, 'test')} with the seed ${seed}. A review says nothing about any other test, even in the same file.`,
  );
  for (const breach of breaches) terminal.line(['red', '✗ '], breach);
  const summary = `${reviewed} of ${count(sampled, 'drawn test')} reviewed`;
  if (!policy) terminal.line(`${summary}. No policy is set, so nothing fails.`);
  else terminal.line(verdict === 'passed' ? ['green', 'PASSED'] : ['red', 'FAILED'], ` ${summary}`);
}

/** `platform-e2e audit sample`. */
export async function runSample(dir: string, flags: SampleFlags): Promise<void> {
  const drawing = await drawSample(dir, flags);
  if (flags.json) printJson({ ...drawing.sample, folder: drawing.folder, forms: drawing.forms });
  printDrawing(Terminal.for(flags), drawing);
}

/** `platform-e2e audit review`. Returns the exit code. */
export async function runReview(dir: string, flags: ReviewFlags): Promise<number> {
  const review = await checkReviews(dir, flags);
  if (flags.json) printJson({ schemaVersion: 1, ...review });
  printReview(Terminal.for(flags), review);
  return EXIT_CODES[review.verdict];
}
