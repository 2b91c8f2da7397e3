// What a platform's commands say of a run, held against its record.
import { isDeepStrictEqual } from 'node:util';
import { CheckFailure } from '../../core/errors.ts';
import type { Progress } from '../../platforms/driver.ts';
import { hasEnded, type RunEvent } from '../../platforms/record.ts';
import { showDifference } from './difference.ts';
import { readRecord } from './record.ts';
import type { Run } from './target.ts';

type ShownEvent = Pick<RunEvent, 'seq' | 'type'> & Partial<RunEvent>;

/** An ending that the record lacks is left to journal.state, and a record that is not sound to journal.valid. */
export async function requireSameEnding(run: Run, verb: string, { status }: Progress): Promise<void> {
  if (status === 'waiting' || !run.target.config.stages.includes('journal')) return;
  const { state, faults = [] } = (await readRecord(run).catch(() => undefined)) ?? {};
  if (faults.length === 0 && state && hasEnded(state) && state !== status)
    throw new CheckFailure(`${verb} calls the run ${status}, but its journal says ${state}.`);
}

/** The time and the data of an event are compared where the platform shows them. It may show more data than it stores. */
export async function requireSameEvents(run: Run, verb: string, shown: readonly ShownEvent[]): Promise<void> {
  const { events = [] } = await readRecord(run);
  const [expected, seen] = [events, shown].map((all) =>
    all.map(({ seq, type }) => `${seq} ${type}`).join(', '),
  );
  if (expected !== seen)
    throw new CheckFailure(`${verb} shows other events than the journal holds.`, { expected, seen });
  events.forEach(({ recordedAt, data = {} }, index) => {
    const { recordedAt: shownAt = recordedAt, data: shownData = data } = shown[index] ?? {};
    if (
      shownAt === recordedAt &&
      Object.entries(data).every(([key, value]) => isDeepStrictEqual(value, shownData[key]))
    )
      return;
    throw new CheckFailure(
      `${verb} shows an event with other content than the journal holds.`,
      showDifference({ recordedAt, data }, { recordedAt: shownAt, data: shownData }),
    );
  });
}
