import { readAnswer, readDecision, type RunRecord, type RunState } from './record.ts';

/**
 * The status that a UI shows: `pending`, `waiting`, `completed`, `failed` or `halted`. A run that waits on an agent or
 * on a person is `waiting`.
 */
export type RunStatus = 'pending' | 'waiting' | 'completed' | 'failed' | 'halted';

/** What a step came to: an agent's answer, or whether a person approved. */
export interface StepResult {
  effectId: string;
  value: string | boolean;
}

/** A prompt of a session, with all that the agent has said to it. */
export interface ShownTurn {
  prompt: string;
  answer: string;
}

/** A run as its journal or its resource has it. What one of those cannot know is left out. */
export interface Truth {
  /** Names it in messages. */
  source: string;
  status: RunStatus;
  phase?: string;
  approvalPending?: boolean;
  events?: readonly { seq: number; type: string }[];
  steps?: readonly { effectId: string; status: string }[];
  answers?: readonly string[];
  results?: readonly StepResult[];
  /** Oldest first. A turn that is not `answered` may show any part of an answer. */
  turns?: readonly (ShownTurn & { answered: boolean })[];
  /** The record's texts, such as prompts and errors, which a UI may show among the answers. */
  texts?: readonly string[];
  /** The agent tasks that have no answer. A UI may show the half of one for each. */
  openTurns?: number;
  createdAt?: number;
  /** The time of its latest change, on this machine's clock. */
  changedAt?: number;
}

/** What a page object needs to know of a run. The id is enough, except for a comparison with the journal. */
export interface RunRef {
  /** The run's id. */
  id: string;
  /** The run's folder, which holds its journal. */
  dir?: string;
  /** Reads what the platform has stored of the run, with which the UIs are compared. */
  truth?: () => Promise<Truth>;
  /** The name of its approval, in a cluster. */
  approval?: string;
}

export function toStatus(state: RunState): RunStatus {
  return state === 'created' ? 'pending' : state;
}

function listTexts(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(listTexts) : [];
}

/** The part of a record that a UI can be compared with. */
export function toTruth({ state, events, tasks, phase, source, changedAt, failure }: RunRecord): Truth {
  const [first, last] = [events?.[0], events?.at(-1)];
  return {
    source: source ?? 'the journal',
    status: toStatus(state),
    phase,
    events,
    changedAt: changedAt ?? (last && Date.parse(last.recordedAt)),
    approvalPending: tasks?.some(({ kind, status }) => kind === 'approval' && status === 'requested'),
    steps: tasks?.map(({ id, status }) => ({ effectId: id, status })),
    answers: tasks?.flatMap((task) => (task.kind === 'agent' ? (readAnswer(task) ?? []) : [])),
    results: tasks?.flatMap((task) => {
      const value =
        task.kind === 'approval' ? readDecision(task) : task.kind === 'agent' ? readAnswer(task) : undefined;
      return value === undefined ? [] : { effectId: task.id, value };
    }),
    turns: tasks
      ?.filter(({ kind }) => kind === 'agent')
      .map((task) => ({
        prompt: task.prompt ?? '',
        answer: readAnswer(task) ?? '',
        answered: task.status === 'resolved',
      })),
    texts: listTexts([failure, events, tasks?.map(({ prompt, error }) => [prompt, error])]),
    openTurns: tasks?.filter((task) => task.kind === 'agent' && readAnswer(task) === undefined).length,
    createdAt: first && Date.parse(first.recordedAt),
  };
}
