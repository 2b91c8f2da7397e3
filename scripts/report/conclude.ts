import path from 'node:path';
import { firstCause } from '../../drivers/lane/cause.ts';
import type { Evidence } from '../../drivers/lane/evidence-schema.ts';
import { assess, type Assessment, type Findings, type Observed } from '../../drivers/lane/evidence.ts';
import { housekeep, type LaneRecord } from '../../drivers/lane/records.ts';
import { checkArtifacts } from '../../drivers/lane/secrets.ts';
import { writeJson } from '../../drivers/core/json.ts';
import { mapStrings } from '../../drivers/core/text.ts';
import { redact } from '../../drivers/core/redact.ts';
import { ciRun } from './ci.ts';
import { EVIDENCE_FILE, REPORT_FILES } from './out-dir.ts';
import { writeViews } from './files.ts';
import { storiesOf } from './timeline.ts';
import { digestsOf, versionsOf } from './versions.ts';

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
  records: [],
  problems: [{ kind: 'failed', message: 'The run has not finished.' }],
};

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
    versions: await versionsOf(basis?.browser),
    digests: await digestsOf(details, basis?.configFile),
    ...details,
    cause: firstCause(details.failures),
  };
  // No scan reads pixels, so after a leak no picture is trusted.
  const leaked = evidence.failures.some(({ check }) => check === 'teardown.secrets');
  const stories = storiesOf(leaked ? { ...findings, moments: [] } : findings, out);
  const shown = mapStrings({ evidence, stories }, (text) => redact(text));
  await writeJson(path.join(out, EVIDENCE_FILE), shown.evidence);
  await writeViews(out, shown.evidence, shown.stories, occasion.playwrightPage);
  return shown.evidence;
}

/** The records of a scan that found something, or none. */
async function leakIn(out: string, { basis }: Findings): Promise<LaneRecord[]> {
  const records: LaneRecord[] = [];
  const problem = await housekeep(
    (record) => records.push(record),
    { title: 'the report can be uploaded' },
    (tracer) => checkArtifacts(basis?.secrets ?? [], out, REPORT_FILES, tracer),
  );
  return problem ? records : [];
}

/**
 * Judges the findings, and writes the evidence, the page and the JUnit file. These come after the lane's scan
 * for secrets, so they get one of their own: redaction knows fewer spellings of a secret than the scan does.
 */
export async function conclude(occasion: Occasion, findings: Findings): Promise<Concluded> {
  const whole = await write(occasion, findings);
  const leak = await leakIn(occasion.out, findings);
  if (leak.length === 0) return whole;
  const withoutMoments = await write(occasion, { ...findings, records: [...findings.records, ...leak] });
  if ((await leakIn(occasion.out, findings)).length === 0) return withoutMoments;
  // It is in a message or a note, so nothing that the platform said can stay.
  return write(occasion, { records: leak, problems: [], basis: findings.basis });
}
