import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Evidence, StoredFailure, StoredStage } from '../../drivers/lane/evidence-schema.ts';
import type { Status } from '../../drivers/lane/evidence.ts';
import { describeProblem } from '../../drivers/core/errors.ts';
import { count, excerpt, list } from '../../drivers/core/text.ts';
import { formatTerms, groupKnown, listRecordNotes, nameDefect } from './known.ts';
import { EVIDENCE_FILE, PAGE_FILE, PLAYWRIGHT_PAGE } from './out-dir.ts';
import type { Style, Terminal } from './terminal.ts';
import {
  diagnose,
  formatScope,
  formatStage,
  listFacts,
  nameFailure,
  REHEARSAL,
  withName,
} from './wording.ts';

export const STYLES: Record<Status, Style> = {
  passed: 'green',
  failed: 'red',
  blocked: 'yellow',
  known: 'yellow',
  'not-applicable': 'dim',
  'not-run': 'dim',
};

/** So that the verdict, the cause and the command fit one screen. The page has the rest. */
const MOST_LINES = 12;
const MOST_OTHERS = 40;

export function shortPath(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return relative.startsWith('..') ? file : relative;
}

function printStage(terminal: Terminal, stage: StoredStage, index: number): void {
  const { status, time, checks, budget } = formatStage(stage);
  terminal.line(
    `  ${index + 1} ${stage.name.padEnd(9)} `,
    [STYLES[stage.status], status.padEnd(checks ? 10 : 0)],
    time && time.padStart(8),
    ['dim', checks && `${time ? '' : '    '}  ${checks}`],
    [stage.budget?.exceeded ? 'yellow' : 'dim', time && budget && `, ${budget}`],
  );
}

function printCause(terminal: Terminal, failure: StoredFailure, withCommand: boolean): void {
  const shorten = (text: string): string => list(text.split('\n'), '\n', MOST_LINES);
  const facts = describeProblem({ message: '' }, listFacts(failure, shorten));
  const name = nameFailure(failure);
  terminal.line();
  terminal.line(['red', name && `${name}: `], ['bold', shorten(failure.message)], facts);
  if (withCommand && failure.reproduce) terminal.line('  reproduce: ', ['bold', failure.reproduce]);
}

function printKnown(terminal: Terminal, { known }: Evidence): void {
  const groups = groupKnown(known);
  if (groups.length > 0) terminal.line(['bold', '\nKnown defects']);
  for (const { defect, tests } of groups) {
    const where = tests.length > 1 ? `${tests.length} tests; ` : '';
    terminal.line(['yellow', '  ~ '], nameDefect(defect), ['dim', ` (${where}${formatTerms(defect)})`]);
  }
}

export function printSummary(terminal: Terminal, evidence: Evidence, out: string): void {
  const { verdict, stages, rehearsal } = evidence;
  const { causes, others } = diagnose(evidence);
  printKnown(terminal, evidence);
  terminal.line();
  stages.forEach((stage, index) => printStage(terminal, stage, index));
  terminal.line();
  terminal.line([STYLES[verdict], verdict.toUpperCase()], ` ${formatScope(evidence)}`);
  if (rehearsal) terminal.line(['yellow', REHEARSAL]);
  for (const note of listRecordNotes(evidence)) terminal.line(['yellow', note]);
  causes.forEach((cause, index) =>
    printCause(terminal, cause, cause.reproduce !== causes[index + 1]?.reproduce),
  );

  if (others.length > 0) terminal.line(['dim', '\nOther failures:']);
  for (const { failure, text } of others.slice(0, MOST_OTHERS))
    terminal.line(['dim', `  ${withName(failure, excerpt(text, 160, false))}`]);
  if (others.length > MOST_OTHERS)
    terminal.line(['dim', `  and ${count(others.length - MOST_OTHERS, 'other')}`]);

  terminal.line();
  const files = { summary: PAGE_FILE, report: PLAYWRIGHT_PAGE, evidence: EVIDENCE_FILE };
  for (const [label, file] of Object.entries(files))
    if (existsSync(path.join(out, file)))
      terminal.line(['dim', `${label}:`.padEnd(10)], shortPath(path.join(out, file)));
}
