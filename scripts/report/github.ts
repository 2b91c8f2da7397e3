import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import type { Evidence, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { describeProblem, errorMessage } from '../../drivers/core/errors.ts';
import { duration, excerpt } from '../../drivers/core/text.ts';
import { asBlock, asList, asTable, asText, paragraphs } from './markdown.ts';
import { Terminal } from './terminal.ts';
import {
  budgetOf,
  checksOf,
  diagnose,
  factsOf,
  firstLine,
  hasRun,
  nameOf,
  REHEARSAL,
  scopeOf,
  statusOf,
  titleOf,
} from './wording.ts';

const SIGNS = { passed: '✅', failed: '❌', blocked: '⚠️', 'not-applicable': '➖', 'not-run': '➖' };
/** GitHub drops a step's summary above 1 MiB, and its annotations beyond ten of a level. */
const MOST_CHARACTERS = 4000;
const MOST_ITEMS = 10;

const brief = (text: string, limit = MOST_CHARACTERS): string => excerpt(text, limit, false);
const named = (failure: StoredFailure, text: string): string =>
  [nameOf(failure), brief(text, 500)].filter(Boolean).join(': ');

function detailsOf(failure: StoredFailure): string {
  const facts = factsOf(failure).map(([label, text]): [string, string] => [label, brief(text)]);
  return describeProblem(
    { message: brief(failure.message.split('\n').slice(1).join('\n')) },
    Object.fromEntries(facts),
  ).replace(/^\n/, '');
}

function warningsOf({ stages }: Evidence): string[] {
  return stages
    .flatMap(({ name, warnings }) => warnings.map((text) => `${name}: ${brief(text, 500)}`))
    .slice(0, MOST_ITEMS);
}

export function markdownOf(evidence: Evidence, notes: readonly string[] = []): string {
  const { verdict, stages, rehearsal } = evidence;
  const { causes, others } = diagnose(evidence);
  const warnings = [...notes, ...warningsOf(evidence)];
  return paragraphs(
    `### ${SIGNS[verdict]} ${asText(titleOf(evidence))}`,
    `**${verdict.toUpperCase()}** ${asText(scopeOf(evidence))}.${rehearsal ? ` ${REHEARSAL}` : ''}`,
    ...causes.flatMap((cause) => [
      `> ${asText(named(cause, firstLine(cause.message)))}`,
      detailsOf(cause) && asBlock(detailsOf(cause)),
      cause.reproduce && `To reproduce it:\n\n${asBlock(cause.reproduce, 'sh')}`,
    ]),
    asTable([
      ['Stage', 'Status', 'Time', 'Checks'],
      ...stages.map((stage) => [
        stage.name,
        `${SIGNS[stage.status]} ${statusOf(stage)}`,
        hasRun(stage) ? [duration(stage.durationMs), budgetOf(stage)].filter(Boolean).join(', ') : '',
        checksOf(stage),
      ]),
    ]),
    others.length > 0 &&
      `Also, perhaps as a result:\n\n${asList(others.slice(0, MOST_ITEMS).map(({ failure, text }) => named(failure, text)))}`,
    warnings.length > 0 && `Warnings:\n\n${asList(warnings)}`,
  );
}

/** Does nothing outside GitHub Actions. A summary that cannot be written changes no verdict. */
export async function addToJobSummary(
  markdown: string,
  file = process.env.GITHUB_STEP_SUMMARY,
): Promise<void> {
  if (!file) return;
  await appendFile(file, markdown).catch((error: unknown) =>
    new Terminal(process.stderr).line(['yellow', `The job summary was not written: ${errorMessage(error)}`]),
  );
}

/** GitHub puts an annotation on a line only when the path is from the checkout's root. */
function placeOf(
  { location }: StoredFailure,
  root = process.env.GITHUB_WORKSPACE ?? '.',
): Record<string, string> {
  if (!location) return {};
  const file = path.relative(root, path.resolve(location.file));
  if (file.startsWith('..') || path.isAbsolute(file)) return {};
  return { file: file.replaceAll(path.sep, '/'), line: String(location.line) };
}

/** Only a cause is an error, so that it is the first thing that a pull request shows. */
export function annotate(terminal: Terminal, evidence: Evidence, notes: readonly string[] = []): void {
  const lane = titleOf(evidence);
  const { causes, others } = diagnose(evidence);
  for (const cause of causes) {
    const title = `${nameOf(cause) || (cause.test ?? 'the lane')} ${evidence.verdict}: ${lane}`;
    const lines = [
      brief(firstLine(cause.message)),
      detailsOf(cause),
      cause.reproduce && `  reproduce: ${cause.reproduce}`,
    ];
    terminal.workflowCommand('error', { title, ...placeOf(cause) }, lines.filter(Boolean).join('\n'));
  }
  const also = others.slice(0, MOST_ITEMS).map(({ failure, text }) => named(failure, text));
  if (also.length > 0) terminal.workflowCommand('notice', { title: `Also failed: ${lane}` }, also.join('\n'));
  for (const warning of [...notes, ...warningsOf(evidence)])
    terminal.workflowCommand('warning', { title: lane }, warning);
}

/** The job summary and the annotations of a lane. `notes` are warnings that the evidence does not hold. */
export async function tellGitHub(
  terminal: Terminal,
  evidence: Evidence,
  notes: readonly string[] = [],
): Promise<void> {
  if (process.env.GITHUB_ACTIONS === 'true') annotate(terminal, evidence, notes);
  await addToJobSummary(markdownOf(evidence, notes));
}
