// What every form of the report says of the known defects.
import { count, list } from '../../drivers/core/text.ts';
import type { Evidence, KnownFailure } from '../../drivers/lane/evidence-schema.ts';
import { isRecordable, UNASSIGNED } from '../../drivers/lane/known-defects/judge.ts';
import type { KnownDefect } from '../../drivers/lane/known-defects/schema.ts';

export interface KnownGroup {
  defect: KnownDefect;
  tests: string[];
}

/** Entries that differ only in their test are told as one. */
export function groupKnown(known: readonly KnownFailure[] = []): KnownGroup[] {
  const groups = new Map<string, KnownGroup>();
  for (const { defect } of known) {
    const key = JSON.stringify([defect.check, defect.failure, defect.reason, defect.owner, defect.expires]);
    groups.set(key, { defect, tests: [...new Set([...(groups.get(key)?.tests ?? []), defect.test])] });
  }
  return [...groups.values()];
}

/** "ui.status: SENTENCE" */
export function nameDefect({ check, failure }: KnownDefect): string {
  return check ? `${check}: ${failure}` : failure;
}

export function formatTerms({ owner, expires }: KnownDefect): string {
  return `${owner}, until ${expires}`;
}

/** What a reader should know of the record besides its failures, in a sentence each. */
export function listRecordNotes(evidence: Evidence): string[] {
  const { known = [], knownDefects, failures, stages, partial, verdict } = evidence;
  if (!knownDefects) return [];
  const { file, added, removed, unjudged } = knownDefects;
  const entries = (n: number): string => count(n, 'entry', 'entries');
  const unowned = new Set(
    known.filter(({ defect }) => defect.owner === UNASSIGNED).map(({ defect }) => JSON.stringify(defect)),
  );
  const unrun = stages
    .flatMap(({ checks }) => checks)
    .flatMap(({ id, status }) => (status === 'not-run' ? id : []));
  return [
    added !== undefined &&
      `--adopt added ${entries(added)} to ${file}${removed ? `, and removed ${removed} that no longer failed` : ''}.`,
    added !== undefined &&
      failures.some((failure) => failure.test && !isRecordable(failure)) &&
      '--adopt never records a failed install, a leak, an outage, or a test that hangs or crashes as a whole.',
    unowned.size > 0 &&
      `${entries(unowned.size)} in ${file} still ${unowned.size === 1 ? 'needs' : 'need'} an owner.`,
    unjudged.length > 0 && `This run did not reach ${entries(unjudged.length)} in ${file}.`,
    verdict === 'passed' &&
      !partial &&
      unrun.length > 0 &&
      `Known defects kept ${count(unrun.length, 'required check')} from running: ${list(unrun)}.`,
  ].filter((note) => note !== false);
}
