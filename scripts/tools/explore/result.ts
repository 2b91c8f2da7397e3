// What `explore` reports, and the files of its findings.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Problem } from '../../../drivers/core/errors.ts';
import { sha256 } from '../../../drivers/core/files.ts';
import { writeJson } from '../../../drivers/core/json.ts';
import { redact } from '../../../drivers/core/redact.ts';
import { count } from '../../../drivers/core/text.ts';
import { classify, type Invariant, type Kind } from '../../../drivers/explore/case.ts';
import { countRequests, describeFailure, type Finding } from '../../../drivers/explore/finding.ts';
import { toSavedCase } from '../../../drivers/explore/saved-case.ts';
import { PROBE_COPY } from '../../../drivers/explore/script.ts';
import { PROBE_FILE } from '../../../drivers/explore/watched-sandbox.ts';
import type { Construct, ProgramSupport } from '../../../drivers/platforms/program.ts';
import { asBlock, asText, paragraphs } from '../../report/markdown.ts';

export const FINDINGS_FOLDER = 'findings';
export const RESULT_FILE = 'explore.json';

export interface ReportedFinding {
  kind: Kind;
  invariant: Invariant;
  message: string;
  /** The tasks and approvals of the shrunk program. */
  tasks: number;
  /** The absolute path of its saved case. */
  repro: string;
  expected: string;
  seen: string;
  source: string;
  /** A shell script that shows it without this framework. A conversation has none. */
  commands: string;
  /** How many cases were put down to it. */
  cases: number;
  /** For a case that does not fail every time. */
  showed?: { times: number; runs: number };
  unshrunk?: boolean;
  /** It is on record as a known defect. */
  known?: boolean;
}

export interface ExploreResult {
  schemaVersion: 1;
  verdict: 'passed' | 'failed' | 'blocked';
  platform: string;
  seed: number | null;
  /** Its programs are conversations in the platform's sessions. */
  sessions?: true;
  cases: number;
  casesByKind: Partial<Record<Kind, number>>;
  crashPoints: { found: number; tried: number };
  findings: ReportedFinding[];
  /** The constructs that were not generated, with the reasons. */
  leftOut: Partial<Record<Construct, string>>;
  warnings: string[];
  /** What decides the verdict, beside the findings. */
  failures: Problem[];
}

/** What a reader must know about how sure and how small a finding is. */
export function describeLimits({ showed, unshrunk }: ReportedFinding): string {
  return [
    showed && `It showed in ${showed.times} of ${showed.runs} runs.`,
    unshrunk && 'The search ended before it was fully shrunk.',
  ]
    .filter(Boolean)
    .join(' ');
}

export function toBugReport(finding: ReportedFinding, platform: string): string {
  return paragraphs(
    `### ${asText(finding.message)}`,
    asText(`Found in ${platform}. ${describeLimits(finding)}`),
    asBlock(`expected: ${finding.expected}\nseen:     ${finding.seen}`),
    ...(finding.commands
      ? ['This script holds the process and shows the defect:', asBlock(finding.commands.trimEnd(), 'sh')]
      : [asBlock(finding.source)]),
  );
}

/** Writes the case, the script and the bug report of a finding. Their name depends on the case alone. */
export async function saveFinding(
  out: string,
  finding: Finding,
  platform: { name: string; programs: ProgramSupport },
): Promise<ReportedFinding> {
  const { case: one, violation, script = '', cases, showed, isUnshrunk } = finding;
  const [kind, dir] = [classify(one), path.join(out, FINDINGS_FOLDER)];
  const base = path.join(dir, `${kind}-${violation.invariant}-${sha256(JSON.stringify(one)).slice(0, 6)}`);
  const reported: ReportedFinding = {
    kind,
    invariant: violation.invariant,
    message: describeFailure(finding),
    tasks: countRequests(one),
    repro: `${base}.json`,
    expected: violation.expected,
    seen: violation.seen,
    source: platform.programs.render(one.program),
    commands: redact(script),
    cases,
    ...(showed[0] < showed[1] && { showed: { times: showed[0], runs: showed[1] } }),
    ...(isUnshrunk && { unshrunk: true }),
  };
  await mkdir(dir, { recursive: true });
  await writeJson(reported.repro, toSavedCase(finding));
  await writeFile(`${base}.sh`, reported.commands, { mode: 0o755 });
  await writeFile(`${base}.md`, toBugReport(reported, platform.name));
  if (script.includes(PROBE_COPY)) await copyFile(PROBE_FILE, path.join(dir, PROBE_COPY));
  return reported;
}

export function describeDismissed(failures: number): string {
  return `${count(failures, 'failure is', 'failures are')} not reported, since no second run showed the same before the search ended.`;
}
