// A case: a program, how it is driven, and what is done to one of its commands. It is also the saved format.
import { z } from 'zod';
import { GROUP_TYPES, MAP_ITEMS, PLAIN_TYPES, ROUNDS, type Step } from '../platforms/program.ts';
import { ANSWER_NAMES } from './answers.ts';

export const KINDS = ['programs', 'crashes', 'races'] as const;
export type Kind = (typeof KINDS)[number];

export const INVARIANTS = ['asked', 'output', 'journal', 'ending', 'progress', 'durable'] as const;
export type Invariant = (typeof INVARIANTS)[number];

/** SIGKILL before a change, SIGKILL half-way through a write, a disk that stays full, and one I/O error. */
export const CRASHES = ['kill', 'tear', 'full', 'fail'] as const;
export type Crash = (typeof CRASHES)[number];

/** The second command of a race. "other-answer" is for the same task as the first, and "next-answer" for another. */
const RIVALS = ['create', 'iterate', 'other-answer', 'next-answer'] as const;
export type Rival = (typeof RIVALS)[number];

const VERBS = ['create', 'iterate', 'post'] as const;
export type Verb = (typeof VERBS)[number];

/** The groups that hold a fixed number of steps. */
export const ARITY: Partial<Record<Step['type'], number>> = {
  map: 1,
  loop: 1,
  catch: 1,
  'catch-all': 1,
  retry: 1,
  branch: 3,
};

const MOST = { depth: 8, steps: 200 };

const leafSchemas = [
  z.strictObject({
    type: z.enum(['task', 'approval']),
    // It becomes part of a source file.
    prompt: z.string().regex(/^t\d{1,3}$/, 'must be t1, t2 and so on'),
    other: z.boolean().optional(),
    answers: z.array(z.enum(ANSWER_NAMES)).optional(),
  }),
  z.strictObject({ type: z.enum(PLAIN_TYPES) }),
] as const;

function stepSchema(depth: number): z.ZodType<Step> {
  const steps =
    depth < MOST.depth
      ? z.array(stepSchema(depth + 1)).min(1)
      : z.never(`groups may be nested ${MOST.depth} deep at most`);
  const group = z
    .strictObject({ type: z.enum(GROUP_TYPES), steps })
    .refine(({ type, steps: { length } }) => length === (ARITY[type] ?? length), {
      path: ['steps'],
      error: 'has the wrong number of steps for its type',
    });
  return z.discriminatedUnion('type', [...leafSchemas, group]);
}

/** A change to the disk: the `nth` one of its `action` in a command. In `file`, ids and numbers are "*". */
const pointSchema = z.strictObject({
  action: z.string().regex(/^[a-z]+$/),
  nth: z.int().positive(),
  file: z.string(),
});
export type Point = z.infer<typeof pointSchema>;

const disturbanceSchema = z
  .strictObject({
    /** The place of the command in the run, from 0. */
    step: z.int().nonnegative(),
    verb: z.enum(VERBS),
    point: pointSchema.optional(),
    /** When to kill a command whose writes cannot be seen. */
    afterMs: z.int().nonnegative().max(600_000).optional(),
    crash: z.enum(CRASHES).optional(),
    rival: z.enum(RIVALS).optional(),
  })
  .refine(({ crash, rival }) => !crash !== !rival, 'needs either crash or rival')
  .refine(
    ({ crash, point, afterMs }) => !crash || (point ?? afterMs) !== undefined,
    'needs point or afterMs',
  );
export type Disturbance = z.infer<typeof disturbanceSchema>;

export const caseSchema = z.strictObject({
  program: stepSchema(0).refine(
    (program) => countRuns(program) <= MOST.steps,
    `may run ${MOST.steps} steps at most`,
  ),
  /** The run is created so that it asks for no approval. */
  unattended: z.boolean().optional(),
  /** Which of the open requests gets each answer, counted from the oldest. The default is the oldest. */
  order: z.array(z.int().nonnegative()).optional(),
  /** All open requests are answered before the next iteration. */
  batch: z.boolean().optional(),
  /** Every iteration is run twice, the last one too. */
  repeat: z.boolean().optional(),
  disturbance: disturbanceSchema.optional(),
});
export type Case = z.infer<typeof caseSchema>;

export function classify({ disturbance }: Case): Kind {
  return !disturbance ? 'programs' : disturbance.crash ? 'crashes' : 'races';
}

/** The most steps that it can run, with its loops unrolled. */
function countRuns(step: Step): number {
  if (!('steps' in step)) return 1;
  const times = { loop: ROUNDS, retry: ROUNDS, map: MAP_ITEMS.length }[step.type as string] ?? 1;
  return times * step.steps.reduce((sum, inner) => sum + countRuns(inner), 0);
}

/** A step and all steps in it, outermost first. */
export function listSteps(step: Step): Step[] {
  return [step, ...('steps' in step ? step.steps.flatMap(listSteps) : [])];
}

/** Numbers the prompts in order and drops defaults, so that equal cases have equal JSON. */
export function normalise({ program, unattended, order, batch, repeat }: Case): Case {
  let prompts = 0;
  const rename = (step: Step): Step => {
    if ('steps' in step) return { type: step.type, steps: step.steps.map(rename) };
    if (!('prompt' in step)) return { type: step.type };
    const answers = step.answers?.slice(0, step.answers.findLastIndex((name) => name !== 'plain') + 1);
    return {
      type: step.type,
      prompt: `t${++prompts}`,
      ...(step.other && step.type === 'task' && { other: true }),
      ...(answers?.length && { answers }),
    };
  };
  return {
    program: rename(program),
    ...(unattended && { unattended }),
    ...(order?.some(Boolean) && { order }),
    ...(batch && { batch }),
    ...(repeat && { repeat }),
  };
}
