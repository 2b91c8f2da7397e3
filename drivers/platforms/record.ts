// The normal form of a run, whatever the platform stores. Every check and every UI is held against it.
import { z } from 'zod';

export const RUN_STATES = ['created', 'waiting', 'completed', 'failed', 'halted'] as const;

/** A run is also "created" between a posted result and the next iteration. */
export type RunState = (typeof RUN_STATES)[number];

export const TASK_STATUSES = ['requested', 'resolved', 'error', 'cancelled'] as const;

/** Something that a run asks for and waits on. */
export interface Task {
  /** The platform's id of the task. */
  id: string;
  /** An "agent" task gets a turn of the agent, and an "approval" gets a decision. Other kinds are left to the test. */
  kind: string;
  /** What the agent or the person is asked. */
  prompt?: string;
  /** What tells it from other tasks, where the platform keeps no prompt. */
  title?: string;
  /** The file that defines it, from the run's folder, where the platform has one. */
  file?: string;
}

/** A task as the record holds it. */
export interface RecordedTask extends Task {
  /** `requested`, `resolved`, `error` or `cancelled`. */
  status: (typeof TASK_STATUSES)[number];
  /** What a resolved task was given: `{ text }` by an agent, and `{ approved }` by an approval. */
  value?: unknown;
  /** What the person wrote with a decision. */
  comment?: string;
  /** Who made the decision, if the platform has users. */
  decidedBy?: string;
  /** The message that a failed task was given. */
  error?: string;
}

/** One event of a run's record. */
export interface RunEvent {
  /** Its number, which counts from 1 without a gap. */
  seq: number;
  /** The platform's name for this kind of event. */
  type: string;
  /** When it was recorded, as an ISO time. */
  recordedAt: string;
  /** Whatever else the event holds. */
  data?: Record<string, unknown>;
}

/** A run as the platform's own durable store has it. What the platform does not keep is left out, and is not compared. */
export interface RunRecord {
  /**
   * `created`, `waiting`, `completed`, `failed` or `halted`. A run is also `created` between a posted result and the
   * next iteration.
   */
  state: RunState;
  /** The run's events, oldest first. */
  events?: RunEvent[];
  /** Every task that the run has asked for. */
  tasks?: RecordedTask[];
  /** What the run was created with. */
  inputs?: unknown;
  /** What a completed run returned. */
  output?: unknown;
  /** The rules of the platform's own format that the record breaks, one clause each. */
  faults?: string[];
  /** How many endings it holds, where the format can hold more than one. */
  endings?: number;
  /** What the run did, without ids and times. Two executions must agree on it. The default is the event types. */
  outline?: string[];
  /** The platform's own word for the state, where its UIs show that. */
  phase?: string;
  /** Why the run failed, in the platform's words. */
  failure?: string;
  /** When the run last changed, in milliseconds since the epoch. The default is the time of the last event. */
  changedAt?: number;
  /** What messages call this record. The default is "the journal". */
  source?: string;
}

export const taskSchema = z.object({
  id: z.string().min(1),
  kind: z.string(),
  prompt: z.string().optional(),
});

export const eventSchema = z.object({
  seq: z.number(),
  type: z.string().min(1),
  recordedAt: z.string().refine((time) => !Number.isNaN(Date.parse(time)), 'must be an ISO time'),
  data: z.record(z.string(), z.unknown()).optional(),
});

function findNumberingFaults(events: readonly RunEvent[]): string[] {
  if (events.length === 0) return ['There are no events'];
  const index = events.findIndex(({ seq }, position) => seq !== position + 1);
  return index < 0 ? [] : [`Event ${events[index]?.seq ?? 0} stands where event ${index + 1} belongs`];
}

/** Adds the faults that any format can have, for a record that the config's own code has read. */
export function withNumberingFaults(record: RunRecord): RunRecord {
  const { events, faults = [] } = record;
  return { ...record, faults: [...(events ? findNumberingFaults(events) : []), ...faults] };
}

export function hasEnded(state: RunState): boolean {
  return state !== 'created' && state !== 'waiting';
}

/** Why a run in this state is not as expected. */
export function stateFault(state: RunState, expected: RunState): string | undefined {
  if (state === expected) return undefined;
  return !hasEnded(state) && hasEnded(expected)
    ? `The run should have ended as ${expected}, but its journal has no terminal event.`
    : `The journal leaves the run ${state}, not ${expected}.`;
}

/** What a person answered to an approval. */
export interface Decision {
  approved: boolean;
  comment?: string;
}

const answerSchema = z.object({ text: z.string() });

/** What the agent said, as the record holds it. */
export function readAnswer({ value }: RecordedTask): string | undefined {
  return answerSchema.safeParse(value).data?.text;
}

const decisionSchema = z.object({ approved: z.boolean() });

/** Whether the person approved, as the record holds it. */
export function readDecision({ value }: RecordedTask): boolean | undefined {
  return decisionSchema.safeParse(value).data?.approved;
}
