import { z } from 'zod';
import { CHECK_IDS } from '../../../drivers/core/checks.ts';
import { problemSchema } from '../../../drivers/core/problem.ts';
import { count } from '../../../drivers/core/text.ts';
import { instant, issue, judgeTerm, laneId, renewals, type TermStatus } from './fields.ts';
import { scheduledRuns, type LaneRun } from './ledger.ts';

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
type Entry = z.output<typeof entrySchema>;

export const quarantineSchema = z.strictObject({
  schemaVersion: z.literal(1),
  entries: z.array(entrySchema).superRefine((entries, context) => {
    for (const [index, { laneId: id, check }] of entries.entries()) {
      // A second entry would be a renewal that is not counted.
      const first = entries.findIndex((other) => other.laneId === id && other.check === check);
      const message = `is in entry ${first} already`;
      if (first < index) context.addIssue({ code: 'custom', path: [index, 'laneId'], message });
    }
  }),
});

interface JudgedEntry extends Entry {
  status: TermStatus | { state: 'released'; why: string };
}

/** What the files hold, and the time. */
export interface QuarantineFacts {
  entries: readonly Entry[];
  history: readonly LaneRun[];
  now: number;
}

export function judgeEntries({ entries, history, now }: QuarantineFacts): JudgedEntry[] {
  return entries.map((entry) => {
    const since = scheduledRuns(history, entry.laneId).filter(({ endedAt }) => endedAt >= entry.enteredAt);
    const signs = since.map(({ clean }) => (clean ? '.' : 'x')).join('');
    const released = {
      state: 'released',
      why: `${GREENS_TO_LEAVE} greens in a row; remove the entry`,
    } as const;
    return {
      ...entry,
      status: signs.includes('.'.repeat(GREENS_TO_LEAVE)) ? released : judgeTerm(entry, now),
    };
  });
}

export interface LaneVerdict {
  id: string;
  /** A lane that is "known" blocks no release, but it is not all green. */
  state: 'green' | 'known' | 'quarantined' | 'red';
  why: string;
}

export function judgeLane(id: string, run: LaneRun | undefined, entries: JudgedEntry[]): LaneVerdict {
  const red = (why: string): LaneVerdict => ({ id, state: 'red', why });
  const own = entries.filter((entry) => entry.laneId === id);
  if (!run) return red('it has no result');
  if (run.rehearsal) return red('it was a rehearsal');
  const exhausted = own.find(({ status }) => status.state === 'exhausted');
  if (exhausted) return red(`its quarantine (${exhausted.issue}) is over: ${exhausted.status.why}`);
  const inForce = own.filter(({ status }) => status.state === 'in force');
  const [first] = inForce;
  const quarantined =
    first && ({ id, state: 'quarantined', why: `${first.issue}, ${first.status.why}` } as const);
  if (run.green && run.known)
    return quarantined ?? { id, state: 'known', why: `it has ${count(run.known, 'known failure')}` };
  if (run.green) return quarantined ?? { id, state: 'green', why: run.clean ? '' : 'on its re-run' };
  if (run.failures.length === 0) return red('only some of its tests ran');
  const open = run.failures.find(
    ({ hard, check }) => hard || !inForce.some((entry) => !entry.check || entry.check === check),
  );
  if (!open && quarantined) return quarantined;
  let cause = open?.hard ? `it did not run to its end (${open.class})` : 'a test failed';
  if (open?.check) cause = `${open.check} failed (${open.class})`;
  if (open?.hard && quarantined) return red(`${cause}, which no quarantine hides`);
  const lapsed = own.find(({ status }) => status.state !== 'in force');
  return red(lapsed ? `${cause}, and its quarantine is ${lapsed.status.state}` : cause);
}

export interface Proposal {
  laneId: string;
  /** Of the last `WINDOW` runs, at the first try. */
  passed: number;
  class: string;
}

/** A lane that never passes is broken, not flaky, and gets none. */
export function findProposals(facts: QuarantineFacts): Proposal[] {
  const { history } = facts;
  const covered = judgeEntries(facts).filter(({ status }) => status.state !== 'released');
  return [...new Set(history.map((run) => run.laneId))].flatMap((id) => {
    const runs = scheduledRuns(history, id).slice(-WINDOW);
    const passed = runs.filter(({ clean }) => clean).length;
    const mixed = runs.length === WINDOW && runs.some(({ green }) => green) && passed / WINDOW < PASS_RATE;
    const recovered = runs.slice(-GREENS_TO_LEAVE).every(({ clean }) => clean);
    if (!mixed || recovered || covered.some((entry) => entry.laneId === id)) return [];
    const classes = runs.flatMap((run) => run.classes);
    const times = (name: string): number => classes.filter((other) => other === name).length;
    return [{ laneId: id, passed, class: classes.toSorted((a, b) => times(b) - times(a))[0] ?? 'red' }];
  });
}
