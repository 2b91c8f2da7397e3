// A process as data. `explore` generates these, and a driver renders them for its platform.

/** The kinds of step that hold other steps. */
export const GROUP_TYPES = [
  'sequence',
  'parallel',
  'limited-parallel',
  'promise-all',
  'map',
  'loop',
  'branch',
  'catch',
  'catch-all',
  'retry',
] as const;

/** The kinds of step that neither hold a step nor ask for anything. */
export const PLAIN_TYPES = ['log', 'nothing', 'throw'] as const;

/** What a program, its answers and its schedule can be made of, beyond one task with a plain answer. */
export const CONSTRUCTS = [
  ...GROUP_TYPES,
  'approval',
  ...PLAIN_TYPES,
  'other-task',
  'error',
  'refusal',
  'odd-value',
  'unattended',
  'any-order',
  'batch',
  'repeat',
  'named-run',
] as const;

/** The name of a feature that a generated program may use. */
export type Construct = (typeof CONSTRUCTS)[number];

/** The name of the error that a failed task is given. */
export const TASK_ERROR = 'AgentError';
/** The message of the error that a "throw" step throws. */
export const PROCESS_ERROR = 'The process gave up.';
/** A "map" runs its step once for each of these, and adds the item to every prompt in it. */
export const MAP_ITEMS = ['a', 'b'] as const;
/** How often a "loop" runs its step, how often a "retry" tries it, and the limit of a "limited-parallel". */
export const ROUNDS = 2;

/** Asks for a task or an approval. Its value is the task's result, or whether the approval was given. */
export interface Request {
  /** Which kind of step it is. */
  type: 'task' | 'approval';
  /** No other step has the same. */
  prompt: string;
  /** The task has a second definition, where all others share the first. */
  other?: boolean;
  /** The names of the answers that it gets, one for each time that it is reached. They are not rendered. */
  answers?: string[];
}

/** docs/explore.md gives the value of each type. */
export interface Group {
  type: (typeof GROUP_TYPES)[number];
  steps: Step[];
}

/** A program is one step, and returns that step's value. */
export type Step = Request | Group | { type: (typeof PLAIN_TYPES)[number] };

/** How a driver takes part in `explore`. */
export interface ProgramSupport {
  /** The constructs that the platform has. */
  constructs: readonly Construct[];
  /** The source of the process. `create` finds it in the file that `scenario.entry()` names. */
  render(program: Step): string;
}
