import { appendFile } from 'node:fs/promises';
import path from 'node:path';
import type { Evidence, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { describeProblem, errorMessage } from '../../drivers/core/errors.ts';
import { excerpt, list } from '../../drivers/core/text.ts';
import { formatTerms, groupKnown, listRecordNotes, nameDefect } from './known.ts';
import { asBlock, asList, asTable, asText, paragraphs } from './markdown.ts';
import { printWarning, type Terminal } from './terminal.ts';
import {
  diagnose,
  firstLine,
  formatScope,
  formatStage,
  formatTitle,
  listFacts,
  nameFailure,
  REHEARSAL,
  withName,
} from './wording.ts';

const SIGNS = {
  passed: '✅',
  failed: '❌',
  blocked: '⚠️',
  known: '🟡',
  'not-applicable': '➖',
  'not-run': '➖',
};
/** GitHub drops a step's summary above 1 MiB, and its annotations beyond ten of a level. */
const MOST_CHARACTERS = 4000;
const MOST_ITEMS = 10;
const MOST_KNOWN = 100;

const brief = (text: string, limit = MOST_CHARACTERS): string => excerpt(text, limit, false);

/** The workflow run that this process is part of, if any. */
export function ciRun({ GITHUB_RUN_ID: runId, GITHUB_EVENT_NAME: event } = process.env): Evidence['ci'] {
  return runId && event ? { runId, event } : undefined;
}

/** All of a failure but its first line and its command to reproduce. */
function formatDetails(failure: StoredFailure): string {
  const message = brief(failure.message.split('\n').slice(1).join('\n'));
  return describeProblem({ message }, listFacts(failure, brief)).replace(/^\n/, '');
}

/** What the job summary and the annotations both tell, within GitHub's limits. */
function abridge(
  evidence: Evidence,
  notes: readonly string[],
): { causes: StoredFailure[]; others: string[]; warnings: string[] } {
  const { causes, others } = diagnose(evidence);
  const warnings = evidence.stages.flatMap(({ name, warnings }) =>
    warnings.map((text) => `${name}: ${brief(text, 500)}`),
  );
  return {
    causes,
    others: others.slice(0, MOST_ITEMS).map(({ failure, text }) => withName(failure, brief(text, 500))),
    warnings: [...notes, ...listRecordNotes(evidence), ...warnings.slice(0, MOST_ITEMS)],
  };
}

export function renderJobSummary(evidence: Evidence, notes: readonly string[] = []): string {
  const { verdict, stages, rehearsal } = evidence;
  const { causes, others, warnings } = abridge(evidence, notes);
  const rows = stages.map((stage) => {
    const { status, time, budget, checks } = formatStage(stage);
    return [
      stage.name,
      `${SIGNS[stage.status]} ${status}`,
      time && budget ? `${time}, ${budget}` : time,
      checks,
    ];
  });
  const known = groupKnown(evidence.known)
    .slice(0, MOST_KNOWN)
    .map(({ defect, tests }) =>
      [nameDefect(defect), list(tests, '; ', 3), defect.reason, formatTerms(defect)].map((text) =>
        brief(text, 500),
      ),
    );
  return paragraphs(
    `### ${SIGNS[verdict]} ${asText(formatTitle(evidence))}`,
    `**${verdict.toUpperCase()}** ${asText(formatScope(evidence))}.${rehearsal ? ` ${REHEARSAL}` : ''}`,
    ...causes.flatMap((cause) => [
      `> ${asText(withName(cause, brief(firstLine(cause.message), 500)))}`,
      formatDetails(cause) && asBlock(formatDetails(cause)),
      cause.reproduce && `To reproduce it:\n\n${asBlock(cause.reproduce, 'sh')}`,
    ]),
    asTable([['Stage', 'Status', 'Time', 'Checks'], ...rows]),
    others.length > 0 && `Other failures:\n\n${asList(others)}`,
    known.length > 0 && asTable([['Known defect', 'Tests', 'Reason', 'Owner'], ...known]),
    warnings.length > 0 && `Warnings:\n\n${asList(warnings)}`,
  );
}

/** Does nothing outside GitHub Actions. A summary that cannot be written changes no verdict. */
export async function addToJobSummary(markdown: string): Promise<void> {
  const file = process.env.GITHUB_STEP_SUMMARY;
  if (!file) return;
  await appendFile(file, markdown).catch((error: unknown) =>
    printWarning(`The job summary was not written: ${errorMessage(error)}`),
  );
}

/** GitHub puts an annotation on a line only when the path is from the checkout's root. */
function locate({ location }: StoredFailure): Record<string, string> {
  if (!location) return {};
  const file = path.relative(process.env.GITHUB_WORKSPACE ?? '.', path.resolve(location.file));
  if (file.startsWith('..') || path.isAbsolute(file)) return {};
  return { file: file.replaceAll(path.sep, '/'), line: String(location.line) };
}

/** Only a cause is an error, so that it is the first thing that a pull request shows. */
function annotate(terminal: Terminal, evidence: Evidence, notes: readonly string[]): void {
  const lane = formatTitle(evidence);
  const { causes, others, warnings } = abridge(evidence, notes);
  for (const cause of causes) {
    const title = `${nameFailure(cause) || (cause.test ?? 'the lane')} ${evidence.verdict}: ${lane}`;
    const lines = [
      brief(firstLine(cause.message)),
      formatDetails(cause),
      cause.reproduce && `  reproduce: ${cause.reproduce}`,
    ];
    terminal.workflowCommand('error', { title, ...locate(cause) }, lines.filter(Boolean).join('\n'));
  }
  if (others.length > 0)
    terminal.workflowCommand('notice', { title: `Also failed: ${lane}` }, others.join('\n'));
  const known = groupKnown(evidence.known).map(
    ({ defect }) => `${nameDefect(defect)} (${formatTerms(defect)})`,
  );
  if (known.length > 0)
    terminal.workflowCommand(
      'notice',
      { title: `Known defects: ${lane}` },
      brief(list(known, '\n', MOST_ITEMS)),
    );
  for (const warning of warnings) terminal.workflowCommand('warning', { title: lane }, warning);
}

/** The job summary and the annotations of a lane. `notes` are warnings that the evidence does not hold. */
export async function tellGitHub(
  terminal: Terminal,
  evidence: Evidence,
  notes: readonly string[] = [],
): Promise<void> {
  if (process.env.GITHUB_ACTIONS === 'true') annotate(terminal, evidence, notes);
  await addToJobSummary(renderJobSummary(evidence, notes));
}
