// Holds findings against the defects on record.
import { describeFailure, type Finding } from '../../../drivers/explore/finding.ts';
import type { ConversationFinding } from '../../../drivers/lane/conversations/search.ts';
import { adoptDefects } from '../../../drivers/lane/known-defects/file.ts';
import {
  describeStale,
  judgeDefects,
  type DefectRecord,
  type Sighting,
  type StaleProblem,
} from '../../../drivers/lane/known-defects/judge.ts';

/** The `test` of a finding's entry, and its lane, so that `run` passes over it. */
export const EXPLORE = 'explore';

/** Another seed meets a crash or a race at another point first, so its entry holds only the symptom. */
function listSightings(finding: Found): Sighting[] {
  if ('breach' in finding) return [{ test: EXPLORE, message: finding.breach.what }];
  const messages = [...finding.symptoms].map((what) => `After a crash or a race, ${what}.`);
  const own = finding.case.disturbance ? [] : [describeFailure(finding)];
  return [...own, ...messages].map((message) => ({ test: EXPLORE, message }));
}

type Found = Finding | ConversationFinding;

export interface Known {
  known: Set<Found>;
  stale: StaleProblem[];
  added: number;
}

/** A search that does not meet a defect proves nothing, so no entry counts as fixed. */
export async function judgeFindings(given: DefectRecord, findings: Found[], adopt = false): Promise<Known> {
  const { record, added } = adopt
    ? await adoptDefects(given, findings.flatMap(listSightings))
    : { record: given, added: 0 };
  const judge = (sightings: Sighting[]): ReturnType<typeof judgeDefects> =>
    judgeDefects(record, sightings, ({ test }) => (test === EXPLORE ? 'date' : 'none'));
  const isKnown = (finding: Found): boolean =>
    judge(listSightings(finding).slice(0, 'case' in finding && finding.case.disturbance ? undefined : 1))
      .known.length > 0;
  return { known: new Set(findings.filter(isKnown)), stale: describeStale(record, judge([])), added };
}
