// Holds failures against the defects on record. Pure: the time and the OS are given.
import type { Problem } from '../../core/errors.ts';
import { count, list } from '../../core/text.ts';
import { generalise, isSameKind, isSameTest, listFindings, type Described } from './kind.ts';
import { WILDCARD, type KnownDefect } from './schema.ts';

/** A failure, as far as the record cares. */
export interface Sighting extends Described, Partial<Pick<Problem, 'class'>> {
  /** The default is "failed". */
  kind?: string;
  test?: string;
  check?: string;
}

/** The entries of a file, and the run that is held against them. */
export interface DefectRecord {
  /** As it is shown to people. */
  file: string;
  defects: readonly KnownDefect[];
  lane: string;
  harness?: string;
  os: string;
  /** In UTC, as YYYY-MM-DD. */
  today: string;
  /** What `--adopt` has changed in the file. */
  adopted?: { added: number; removed: number };
}

/** How far a run looked at an entry: not at all, enough to judge its date, or enough to see that it is gone. */
export type Coverage = 'none' | 'date' | 'whole';

export interface DefectJudgement<T> {
  /** What is on record, once for each entry that it needs. */
  known: { failure: T; defect: KnownDefect }[];
  /** What is not, each with the message of its first finding that is new. */
  unknown: T[];
  expired: KnownDefect[];
  fixed: KnownDefect[];
  /** Entries for this lane that the run says nothing about. */
  unjudged: KnownDefect[];
}

const TERM_DAYS = 90;
const DAY_MS = 24 * 60 * 60 * 1000;
export const UNASSIGNED = 'unassigned';
const UNEXPLAINED = 'Adopted from a run. Nobody has looked into it yet.';

/** A hang or a crash of a whole test names no defect, so its entry would cover any. */
const CUT_OFF = /^(?:Test timeout of |Tearing down "|The test (?:began but never|ended as) )/;

/** A leak must be acted on, and nothing is tested after a failed install. An outage is no defect of the platform. */
export function isRecordable({
  kind = 'failed',
  test,
  check = '',
  message,
  class: cause,
}: Sighting): boolean {
  const fatal = check === 'teardown.secrets' || (check.startsWith('install.') && check !== 'install.bins');
  const outage = cause !== undefined && cause !== 'red' && cause !== 'product-flake';
  return kind === 'failed' && Boolean(test) && !fatal && !outage && !CUT_OFF.test(message);
}

function listApplicable({ defects, lane, os, harness = '' }: DefectRecord): KnownDefect[] {
  const has = (names: readonly string[] | undefined, name: string): boolean => names?.includes(name) ?? true;
  return defects.filter((one) => has(one.lanes, lane) && has(one.os, os) && has(one.harnesses, harness));
}

function covers(defect: KnownDefect, { test, check }: Sighting, finding: string): boolean {
  return isSameTest(defect.test, test) && defect.check === check && isSameKind(defect.failure, finding);
}

export function judgeDefects<T extends Sighting>(
  record: DefectRecord,
  failures: readonly T[],
  coverage: (defect: KnownDefect) => Coverage,
): DefectJudgement<T> {
  const applicable = listApplicable(record);
  const hasExpired = ({ expires }: KnownDefect): boolean => expires < record.today;
  const judgement: DefectJudgement<T> = { known: [], unknown: [], expired: [], fixed: [], unjudged: [] };
  const seen = new Set<KnownDefect>();
  for (const failure of failures) {
    const findings = listFindings(failure);
    const candidates = isRecordable(failure) ? applicable : [];
    const matches = findings.map((finding) => candidates.filter((one) => covers(one, failure, finding)));
    for (const defect of matches.flat()) seen.add(defect);
    const inForce = matches.map((defects) => defects.find((one) => !hasExpired(one)));
    const first = inForce.indexOf(undefined);
    if (first < 0)
      judgement.known.push(...[...new Set(inForce)].flatMap((defect) => (defect ? { failure, defect } : [])));
    else judgement.unknown.push(first === 0 ? failure : { ...failure, message: findings[first] });
  }
  for (const defect of applicable) {
    const covered = seen.has(defect) ? 'date' : coverage(defect);
    if (covered === 'whole' && !defect.intermittent) judgement.fixed.push(defect);
    else if (covered !== 'none' && hasExpired(defect)) judgement.expired.push(defect);
    else if (covered !== 'whole' && !seen.has(defect)) judgement.unjudged.push(defect);
  }
  return judgement;
}

/** Whether all that this failure found is on record, and in force. */
export function isKnown(record: DefectRecord | undefined, failure: Sighting): boolean {
  return record !== undefined && judgeDefects(record, [failure], () => 'none').unknown.length === 0;
}

/** A problem with the record itself. It fails the run. */
export type StaleProblem = Problem & { stale: 'expired' | 'fixed' };

export function describeStale(
  { file }: Pick<DefectRecord, 'file'>,
  { expired, fixed }: Pick<DefectJudgement<unknown>, 'expired' | 'fixed'>,
): StaleProblem[] {
  const tell = (
    stale: StaleProblem['stale'],
    defects: readonly KnownDefect[],
    [one, several]: [string, string],
    fix: string,
  ): StaleProblem[] => {
    const lines = defects.map(
      ({ test, check, failure, owner, expires }) =>
        `"${test}"${check ? `, ${check}` : ''}: ${failure} (owner: ${owner}, until ${expires})`,
    );
    const what = count(lines.length, `known defect ${one}`, `known defects ${several}`);
    const message = `${what}: remove ${lines.length === 1 ? 'it' : 'them'} from ${file}.`;
    return lines.length > 0
      ? [{ kind: 'failed', stale, message, seen: list(lines, '\n', Infinity), fix }]
      : [];
  };
  return [
    ...tell(
      'expired',
      expired,
      ['has expired', 'have expired'],
      'Fix the platform, or agree on a later date in "expires".',
    ),
    ...tell(
      'fixed',
      fixed,
      ['no longer fails', 'no longer fail'],
      'If one still shows elsewhere, give it "lanes" or "os". If it comes and goes, give it "intermittent": true.',
    ),
  ];
}

/** The entries that would put these failures on record. One that has expired is not renewed this way. */
export function proposeDefects(record: DefectRecord, failures: readonly Sighting[]): KnownDefect[] {
  const { lane, harness, today } = record;
  const expires = new Date(Date.parse(today) + TERM_DAYS * DAY_MS).toISOString().slice(0, 10);
  const present = listApplicable(record);
  const added: KnownDefect[] = [];
  // What follows a timeout, such as a closed page, is no defect of its own.
  const cutOff = new Set(failures.filter(({ message }) => CUT_OFF.test(message)).map(({ test }) => test));
  for (const failure of failures.filter((one) => isRecordable(one) && !cutOff.has(one.test)))
    for (const finding of listFindings(failure)) {
      const kind = generalise(finding);
      if (!kind || [...present, ...added].some((one) => covers(one, failure, finding))) continue;
      added.push({
        test: failure.test?.trim() ?? '',
        ...(failure.check && { check: failure.check }),
        failure: kind,
        reason: UNEXPLAINED,
        owner: UNASSIGNED,
        expires,
        lanes: [lane],
        ...(harness && { harnesses: [harness] }),
      });
    }
  return added;
}

/** Whether it is as `proposeDefects` made it, so that removing it loses nothing that a person wrote. */
export function isUntouched({ reason, owner, failure, lanes, os, intermittent }: KnownDefect): boolean {
  const widened = failure.includes(WILDCARD) || lanes?.length !== 1;
  return reason === UNEXPLAINED && owner === UNASSIGNED && !widened && !os && intermittent === undefined;
}
