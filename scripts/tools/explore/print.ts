// The words of a search, for the terminal and for the job summary.
import { describeProblem } from '../../../drivers/core/errors.ts';
import { count } from '../../../drivers/core/text.ts';
import { asList, asText, paragraphs } from '../../report/markdown.ts';
import type { Terminal } from '../../report/terminal.ts';
import { describeLimits, toBugReport, type ExploreResult } from './result.ts';

const NOUNS = { programs: ['program'], crashes: ['crash', 'crashes'], races: ['race'] } as const;

export function describeCases({
  casesByKind,
  crashPoints,
  sessions,
}: Pick<ExploreResult, 'casesByKind' | 'crashPoints' | 'sessions'>): string {
  const parts = Object.entries(casesByKind).map(([kind, n]) => {
    const [one, several]: readonly [string, string?] =
      sessions && kind === 'programs' ? ['conversation'] : NOUNS[kind as keyof typeof NOUNS];
    const points =
      kind === 'crashes' && crashPoints.found > 0
        ? ` at ${crashPoints.tried} of ${count(crashPoints.found, 'point')}`
        : '';
    return count(n, one, several) + points;
  });
  return `Tried ${new Intl.ListFormat('en-GB').format(parts)}.`;
}

export function describeVerdict({ findings, failures: [failure] }: ExploreResult): string {
  const known = findings.filter((finding) => finding.known).length;
  if (failure && known === findings.length) return failure.message;
  if (findings.length === 0) return 'No defect was found.';
  return `${count(findings.length, 'defect was', 'defects were')} found${known ? `, ${known} of them on record` : ''}.`;
}

function listNotes({ leftOut, warnings }: ExploreResult): string[] {
  return [...Object.entries(leftOut).map(([name, reason]) => `Left out "${name}": ${reason}`), ...warnings];
}

export function printResult(
  terminal: Terminal,
  result: ExploreResult,
  replay: (file: string) => string,
  page: string,
): void {
  result.findings.forEach((finding, index) => {
    const { message, expected, seen, source, repro, known } = finding;
    const more = {
      note: describeLimits(finding),
      [result.sessions ? 'turns' : 'process']: source.slice(Math.max(0, source.indexOf('export '))).trimEnd(),
      replay: replay(repro),
    };
    terminal.line();
    terminal.line(
      [known ? 'yellow' : 'red', `${index + 1}. ${finding.invariant}${known ? ', known' : ''}: `],
      known ? message : describeProblem({ message, expected, seen }, more),
    );
  });
  for (const failure of result.failures.filter(({ seen, fix }) => seen ?? fix))
    terminal.line(`\n${describeProblem(failure)}`);
  terminal.line();
  for (const note of listNotes(result)) terminal.line(['yellow', `! ${note}`]);
  const colour = ({ passed: 'green', failed: 'red', blocked: 'yellow' } as const)[result.verdict];
  terminal.line(
    [colour, result.verdict.toUpperCase()],
    ` ${describeVerdict(result)} ${describeCases(result)}`,
  );
  terminal.line(['dim', `  summary  ${page}`]);
}

export function toJobSummary(result: ExploreResult): string {
  return paragraphs(
    `## ${asText(`explore on ${result.platform}: ${result.verdict}`)}`,
    asText(
      `${describeVerdict(result)} ${describeCases(result)}${result.seed === null ? '' : ` The seed is ${result.seed}.`}`,
    ),
    asList(listNotes(result)),
    ...result.findings.map((one) =>
      one.known ? `Known: ${asText(one.message)}` : toBugReport(one, result.platform),
    ),
  );
}
