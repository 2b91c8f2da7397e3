// Holds findings against the defects on record.
import { describeFailure, type Finding } from '../../../drivers/explore/finding.ts';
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
function listSightings(finding: Finding): Sighting[] {
  const messages = [...finding.symptoms].map((what) => `After a crash or a race, ${what}.`);
  const own = finding.case.disturbance ? [] : [describeFailure(finding)];
  return [...own, ...messages].map((message) => ({ test: EXPLORE, message }));
}

export interface Known {
  known: Set<Finding>;
  stale: StaleProblem[];
  added: number;
}

/** A search that does not meet a defect proves nothing, so no entry counts as fixed. */
export async function judgeFindings(given: DefectRecord, findings: Finding[], adopt = false): Promise<Known> {
  const { record, added } = adopt
    ? await adoptDefects(given, findings.flatMap(listSightings))
    : { record: given, added: 0 };
  const judge = (sightings: Sighting[]): ReturnType<typeof judgeDefects> =>
    judgeDefects(record, sightings, ({ test }) => (test === EXPLORE ? 'date' : 'none'));
  const isKnown = (finding: Finding): boolean =>
    judge(listSightings(finding).slice(0, finding.case.disturbance ? undefined : 1)).known.length > 0;
  return { known: new Set(findings.filter(isKnown)), stale: describeStale(record, judge([])), added };
}
