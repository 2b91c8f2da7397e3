import { z } from 'zod';
import { methods, type Awaitable } from '../../core/user-code.ts';
import type { RunLocation } from '../../lane/chain/run.ts';
import { RUN_STATES, type RunState } from '../../lane/chain/states.ts';

/** A run as its journal tells it. */
export interface JournalReading {
  /** Oldest first, numbered from 1. `recordedAt` is an ISO time. */
  events: { seq: number; type: string; recordedAt: string; data?: Record<string, unknown> }[];
  /** "created" also stands between a posted result and the next iteration. */
  state: RunState;
  /** With these, posts and approvals are held against the journal. `value` is what a resolved one was given. */
  effects?: {
    effectId: string;
    kind: string;
    status: 'requested' | 'resolved' | 'error' | 'cancelled';
    value?: unknown;
  }[];
  /** What a completed run returned. */
  output?: unknown;
  /** The rules of its own format that the journal breaks, a clause each. */
  faults?: string[];
}

/** How to read a platform's journal. */
export interface JournalReader {
  /** If it throws, the journal counts as invalid. */
  read(run: RunLocation): Awaitable<JournalReading>;
  /** Takes its ending, and any cache, from a copy of a run. Without it, runs are not replayed. */
  rewind?(copy: RunLocation): Awaitable<unknown>;
}

export const readerSchema = methods<JournalReader>({ read: true, rewind: false });

export const readingSchema = z.object({
  events: z.array(
    z.object({
      seq: z.number(),
      type: z.string().min(1),
      recordedAt: z.string().refine((time) => !Number.isNaN(Date.parse(time)), 'must be an ISO time'),
      data: z.record(z.string(), z.unknown()).default({}),
    }),
  ),
  state: z.enum(RUN_STATES),
  effects: z
    .array(
      z.object({
        effectId: z.string().min(1),
        kind: z.string(),
        status: z.enum(['requested', 'resolved', 'error', 'cancelled']),
        value: z.unknown().optional(),
      }),
    )
    .optional(),
  output: z.unknown().optional(),
  faults: z.array(z.string()).default([]),
}) satisfies z.ZodType<JournalReading>;
