import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { firstCause } from '../../drivers/lane/failures.ts';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import { assess, type Assessment, type Findings, type Observed } from '../../drivers/lane/evidence.ts';
import { housekeep, type LogEntry } from '../../drivers/lane/log.ts';
import { checkArtifacts } from '../../drivers/lane/secrets.ts';
import { errorMessage } from '../../drivers/core/errors.ts';
import { writeJson } from '../../drivers/core/json.ts';
import { mapStrings } from '../../drivers/core/text.ts';
import { redact } from '../../drivers/core/redact.ts';
import { ciRun } from './github.ts';
import { renderJunit } from './junit.ts';
import {
  EVIDENCE_FILE,
  JUNIT_FILE,
  PAGE_FILE,
  PLAYWRIGHT_PAGE,
  REPORT_FILES,
  TIMELINE_FILE,
} from './out-dir.ts';
import { renderPage } from './page.ts';
import { printWarning } from './terminal.ts';
import { buildStories, type Story } from './timeline.ts';
import { computeDigests, readVersions } from './versions.ts';

/** What is known of a run before it starts. */
export type Subject = Pick<
  Evidence,
  | 'command'
  | 'lane'
  | 'platform'
  | 'laneId'
  | 'dispatchMode'
  | 'harness'
  | 'rehearsal'
  | 'partial'
  | 'playwrightArgs'
>;

export interface Occasion extends Pick<Observed, 'checks' | 'reproduce'> {
  subject: Subject;
  out: string;
  started: Date;
  /** Playwright's HTML report, when it is not in `out`. */
  playwrightPage?: string;
}

export type Concluded = Evidence & Assessment;

/** What a run leaves when it is killed. */
export const UNFINISHED: Findings = {
  entries: [],
  problems: [{ kind: 'failed', message: 'The run has not finished.' }],
};

/** Atomic. The verdict is in the evidence by now, so a file that cannot be made is only worth a warning. */
async function writeView(file: string, render: () => string): Promise<void> {
  const temporary = `${file}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    await writeFile(temporary, render());
    await rename(temporary, file);
  } catch (error) {
    printWarning(`${file} was not written: ${errorMessage(error)}`);
    await Promise.allSettled([rm(temporary), rm(file)]);
  }
}

/** Writes the page and the JUnit file of this evidence. `playwrightPage` is where Playwright's report may be. */
export async function writeViews(
  out: string,
  evidence: Evidence,
  stories: readonly Story[],
  playwrightPage = path.join(out, PLAYWRIGHT_PAGE),
): Promise<void> {
  const report = existsSync(playwrightPage)
    ? path.relative(out, playwrightPage).replaceAll(path.sep, '/')
    : undefined;
  await writeView(path.join(out, JUNIT_FILE), () => renderJunit(evidence));
  await writeView(path.join(out, PAGE_FILE), () => renderPage({ evidence, stories, report }));
  // Only "gate merge" reads it.
  if (evidence.playwrightArgs.some((arg) => /^--shard(=|$)/.test(arg)))
    await writeJson(path.join(out, TIMELINE_FILE), { schemaVersion: 1, stories });
}

async function write(occasion: Occasion, findings: Findings): Promise<Concluded> {
  const { subject, checks, reproduce, out, started } = occasion;
  const { basis } = findings;
  const { verdict, ...details } = assess({
    ...findings,
    checks,
    partial: subject.partial,
    reproduce,
    budgets: basis?.config.budgets,
  });
  const evidence: Concluded = {
    schemaVersion: 1,
    verdict,
    ...subject,
    startedAt: started.toISOString(),
    durationMs: Date.now() - started.getTime(),
    ci: ciRun(),
    host: { os: process.platform, arch: process.arch, node: process.versions.node },
    versions: await readVersions(basis?.browser),
    digests: await computeDigests(details, basis?.configFile),
    ...details,
    cause: firstCause(details.failures),
  };
  // No scan reads pixels, so after a leak no picture is trusted.
  const leaked = evidence.failures.some(({ check }) => check === 'teardown.secrets');
  const stories = buildStories(leaked ? { ...findings, moments: [] } : findings, out);
  const shown = mapStrings({ evidence, stories }, (text) => redact(text));
  await writeJson(path.join(out, EVIDENCE_FILE), shown.evidence);
  await writeViews(out, shown.evidence, shown.stories, occasion.playwrightPage);
  return shown.evidence;
}

/** The entries of a scan that found something, or none. */
async function leakIn(out: string, { basis }: Findings): Promise<LogEntry[]> {
  const entries: LogEntry[] = [];
  const problem = await housekeep(
    (entry) => entries.push(entry),
    { title: 'the report can be uploaded' },
    (tracer) => checkArtifacts(basis?.secrets ?? [], out, REPORT_FILES, tracer),
  );
  return problem ? entries : [];
}

/**
 * Judges the findings, and writes the evidence, the page and the JUnit file. These come after the lane's scan
 * for secrets, so they get one of their own: redaction knows fewer spellings of a secret than the scan does.
 */
export async function conclude(occasion: Occasion, findings: Findings): Promise<Concluded> {
  const whole = await write(occasion, findings);
  const leak = await leakIn(occasion.out, findings);
  if (leak.length === 0) return whole;
  const withoutMoments = await write(occasion, { ...findings, entries: [...findings.entries, ...leak] });
  if ((await leakIn(occasion.out, findings)).length === 0) return withoutMoments;
  // It is in a message or a note, so nothing that the platform said can stay.
  return write(occasion, { entries: leak, problems: [], basis: findings.basis });
}
