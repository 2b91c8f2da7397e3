import { printable } from '../../../drivers/core/text.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { addToJobSummary } from '../../report/github.ts';
import { asList, asTable, asText, paragraphs } from '../../report/markdown.ts';
import { printJson, Terminal } from '../../report/terminal.ts';

export interface GateResult {
  /** Each a sentence. The gate is open when there is none. */
  problems: string[];
  /** Said when it is open. */
  summary: string;
  /** The first row is the heading. */
  table: string[][];
  /** More for the job's summary. */
  markdown?: string;
  /** More fields for --json. */
  data?: object;
}

const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ');

export function renderResult(title: string, { problems, summary, table }: GateResult): string {
  return paragraphs(
    `### ${problems.length ? '❌' : '✅'} ${title}`,
    problems.length ? asList(problems) : asText(summary),
    asTable(table),
  );
}

/** Prints the table, adds it to the job's summary, and returns the exit code. */
export async function report(gate: string, result: GateResult, flags: { json?: boolean }): Promise<number> {
  const { problems, summary, data } = result;
  const verdict = problems.length > 0 ? 'failed' : 'passed';
  const terminal = Terminal.for(flags);
  const table = result.table.length > 1 ? result.table.map((row) => row.map(oneLine)) : [];
  const width = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  for (const [index, row] of table.entries()) {
    const line = row.map((cell, column) => cell.padEnd(width(column))).join('  ');
    terminal.line(index === 0 ? ['bold', line.trimEnd()] : line.trimEnd());
  }
  if (table.length > 0) terminal.line();
  const [first = '', ...more] = problems;
  if (verdict === 'passed') terminal.line(['green', 'PASSED'], ` ${oneLine(summary)}`);
  else terminal.line(['red', 'FAILED'], ` ${oneLine(first)}`, more.length ? ` And ${more.length} more.` : '');
  await addToJobSummary(renderResult(`gate ${gate}`, result) + (result.markdown ?? ''));
  if (flags.json) printJson({ schemaVersion: 1, gate, verdict, problems, ...data });
  return EXIT_CODES[verdict];
}
