import { z } from 'zod';
import { CHECK_IDS } from '../../../drivers/core/checks.ts';
import { problemSchema } from '../../../drivers/core/problem.ts';
import { instant, issue, laneId, renewals } from './fields.ts';
import { scheduledRuns, type LaneRun } from './history.ts';
import { standingOf, type Standing } from './term.ts';

export const WINDOW = 14;
const PASS_RATE = 0.9;
const GREENS_TO_LEAVE = 5;

const entrySchema = z
  .strictObject({
    laneId,
    issue,
    class: problemSchema.shape.class.unwrap(),
    enteredAt: instant,
    expiresAt: instant,
    renewals,
    /** It then hides only failures of this check. */
    check: z.enum(CHECK_IDS, 'is not the id of a check').optional(),
  })
  .refine(({ enteredAt, expiresAt }) => !(expiresAt <= enteredAt), {
    path: ['expiresAt'],
    error: 'must be after enteredAt',
  });
export type Entry = z.output<typeof entrySchema>;

export const quarantineSchema = z.strictObject({
  schemaVersion: z.literal(1),
  entries: z.array(entrySchema).superRefine((entries, context) =>
    entries.forEach((entry, index) => {
      // A second entry would be a renewal that is not counted.
      const first = entries.findIndex(
        (other) => other.laneId === entry.laneId && other.check === entry.check,
      );
      if (first < index)
        context.addIssue({
          code: 'custom',
          path: [index, 'laneId'],
          message: `is in entry ${first} already`,
        });
    }),
  ),
});

export interface JudgedEntry extends Entry {
  standing: Standing | { state: 'released'; why: string };
}

export function judgeEntries(
  entries: readonly Entry[],
  history: readonly LaneRun[],
  now: number,
): JudgedEntry[] {
  return entries.map((entry) => {
    const since = scheduledRuns(history, entry.laneId).filter(({ endedAt }) => endedAt >= entry.enteredAt);
    const released = since
      .map(({ clean }) => Number(clean))
      .join('')
      .includes('1'.repeat(GREENS_TO_LEAVE));
    return {
      ...entry,
      standing: released
        ? { state: 'released', why: `${GREENS_TO_LEAVE} greens in a row; remove the entry` }
        : standingOf(entry, now),
    };
  });
}

export interface LaneVerdict {
  state: 'green' | 'quarantined' | 'red';
  why: string;
}

export function judgeLane(
  id: string,
  run: LaneRun | undefined,
  entries: readonly JudgedEntry[],
): LaneVerdict {
  const red = (why: string): LaneVerdict => ({ state: 'red', why });
  const own = entries.filter((entry) => entry.laneId === id);
  if (!run) return red('it has no result');
  if (run.rehearsal) return red('it was a rehearsal');
  const exhausted = own.find(({ standing }) => standing.state === 'exhausted');
  if (exhausted) return red(`its quarantine (${exhausted.issue}) is over: ${exhausted.standing.why}`);
  const inForce = own.filter(({ standing }) => standing.state === 'in force');
  const quarantined: LaneVerdict | undefined = inForce[0] && {
    state: 'quarantined',
    why: `${inForce[0].issue}, ${inForce[0].standing.why}`,
  };
  if (run.green) return quarantined ?? { state: 'green', why: run.clean ? '' : 'on its re-run' };
  if (run.failures.length === 0) return red('only some of its tests ran');
  const open = run.failures.find(
    ({ hard, check }) => hard || !inForce.some((entry) => !entry.check || entry.check === check),
  );
  if (!open && quarantined) return quarantined;
  const cause = open?.check
    ? `${open.check} failed (${open.class})`
    : open?.hard
      ? `it did not run to its end (${open.class})`
      : 'a test failed';
  const lapsed = own.find(({ standing }) => standing.state !== 'in force')?.standing;
  return red(
    open?.hard && quarantined
      ? `${cause}, which no quarantine hides`
      : lapsed
        ? `${cause}, and its quarantine is ${lapsed.state}`
        : cause,
  );
}

export interface Proposal {
  laneId: string;
  /** Of the last `WINDOW` runs, at the first try. */
  passed: number;
  class: string;
}

/** A lane that never passes is broken, not flaky, and gets none. */
export function proposalsFor(history: readonly LaneRun[], entries: readonly JudgedEntry[]): Proposal[] {
  return [...new Set(history.map((run) => run.laneId))].flatMap((id) => {
    const runs = scheduledRuns(history, id).slice(-WINDOW);
    const passed = runs.filter(({ clean }) => clean).length;
    const mixed = runs.length === WINDOW && runs.some(({ green }) => green) && passed / WINDOW < PASS_RATE;
    const recovered = runs.slice(-GREENS_TO_LEAVE).every(({ clean }) => clean);
    if (
      !mixed ||
      recovered ||
      entries.some((entry) => entry.laneId === id && entry.standing.state !== 'released')
    )
      return [];
    const classes = runs.flatMap((run) => run.classes);
    const times = (name: string): number => classes.filter((other) => other === name).length;
    return [{ laneId: id, passed, class: classes.toSorted((a, b) => times(b) - times(a))[0] ?? 'red' }];
  });
}
