// A config's journal.reader.
import { z } from 'zod';
import { callOwn, methods, type Awaitable } from '../../core/user-code.ts';
import type { JournalFormat, RunLocation } from '../driver.ts';
import {
  eventSchema,
  RUN_STATES,
  TASK_STATUSES,
  withNumberingFaults,
  type RecordedTask,
  type RunRecord,
  type Task,
} from '../record.ts';

/** What `commands` and `reader` call a task. An approval has the kind "breakpoint". */
export interface Effect {
  effectId: string;
  kind: string;
}

export function effectToTask<T extends Effect>({ effectId, kind, ...rest }: T): Task & Omit<T, keyof Effect> {
  return { ...rest, id: effectId, kind: kind === 'breakpoint' ? 'approval' : kind };
}

/** A run as its journal tells it. */
interface JournalReading extends Pick<RunRecord, 'state' | 'output' | 'faults'> {
  events: NonNullable<RunRecord['events']>;
  /** With these, posts and approvals are held against the journal. */
  effects?: (Effect & Pick<RecordedTask, 'status' | 'value'>)[];
}

/** How to read a platform's journal. */
export interface JournalReader {
  /** Reads a run's journal. If it throws, the journal counts as invalid. */
  read(run: RunLocation): Awaitable<JournalReading>;
  /** Removes the ending, and any cache, from a copy of a run. Without this function, runs are not replayed. */
  rewind?(copy: RunLocation): Awaitable<unknown>;
}

export const readerSchema = methods<JournalReader>({ read: true, rewind: false });

export const effectSchema = z.object({ effectId: z.string().min(1), kind: z.string() });

const readingSchema = z.object({
  events: z.array(eventSchema),
  state: z.enum(RUN_STATES),
  effects: z
    .array(effectSchema.extend({ status: z.enum(TASK_STATUSES), value: z.unknown().optional() }))
    .optional(),
  output: z.unknown().optional(),
  faults: z.array(z.string()).optional(),
}) satisfies z.ZodType<JournalReading>;

export function readerJournal(reader: JournalReader): JournalFormat {
  return {
    async read(run) {
      const { effects, ...reading } = await callOwn('journal.reader.read', readingSchema, () =>
        reader.read(run),
      );
      return withNumberingFaults({ ...reading, tasks: effects?.map(effectToTask) });
    },
    rewind:
      reader.rewind && ((run) => callOwn('journal.reader.rewind', z.unknown(), () => reader.rewind?.(run))),
  };
}
