import { z } from 'zod';
import { CHECK_IDS, checkStage, type CheckId } from '../core/checks.ts';
import { serviceSchema, template, text } from '../core/fields.ts';
import { callback, type Awaitable } from '../core/user-code.ts';
import type { RunStatus } from '../lane/chain/truth.ts';

/** A run as a page shows it. What the page cannot show is left out, and is not compared. */
export interface SurfaceView {
  status: RunStatus;
  approvalPending?: boolean;
  /** Newest first. */
  events?: { seq: number; type: string }[];
  /** What the agents said. */
  answers?: string[];
}

export const viewSchema = z.object({
  status: z.enum(['pending', 'waiting', 'completed', 'failed', 'halted']),
  approvalPending: z.boolean().optional(),
  events: z.array(z.object({ seq: z.number(), type: z.string() })).optional(),
  answers: z.array(z.string()).optional(),
}) satisfies z.ZodType<SurfaceView>;

/** The checks that a surface may excuse itself from. It has to start, open, and show a status that is true. */
export const EXCUSABLE = CHECK_IDS.filter(
  (id) => checkStage(id) === 'ui' && !['ui.start', 'ui.open', 'ui.status', 'ui.mirror'].includes(id),
);

/** A UI of the platform: the server to start, and how to read its pages. */
export interface SurfaceDefinition<Page> extends z.input<typeof serviceSchema> {
  /** The default is "/". */
  listPath?: string;
  /** With `{id}`. */
  runPath: string;
  /** The ids of the listed runs, or undefined until the list has loaded. */
  readList(page: Page): Awaitable<string[] | undefined>;
  /** Undefined until the page shows the run and follows its updates. */
  readRun(page: Page): Awaitable<SurfaceView | undefined>;
  /** Gives the pending approval, on the run's page. */
  approve?(page: Page, answer: string): Awaitable<unknown>;
  /** Whether a pushed frame tells of a change of this run. Leave it out for a UI that polls. */
  announces?(frame: string, id: string): boolean;
  /** A selector of what the UI shows when it has crashed. */
  errorPage?: string;
  /** Checks that do not apply to it, each with its reason. */
  cannot?: Partial<Record<CheckId, string>>;
}

type Member<Name extends keyof SurfaceDefinition<unknown>> = NonNullable<SurfaceDefinition<unknown>[Name]>;

export const surfaceSchema = serviceSchema
  .extend({
    listPath: text.startsWith('/').default('/'),
    runPath: template('id').startsWith('/').includes('{id}'),
    readList: callback<Member<'readList'>>(),
    readRun: callback<Member<'readRun'>>(),
    approve: callback<Member<'approve'>>().optional(),
    announces: callback<Member<'announces'>>().optional(),
    errorPage: text.optional(),
    cannot: z.partialRecord(z.enum(EXCUSABLE), text).default({}),
  })
  .transform((surface) => ({
    ...surface,
    cannot: {
      ...(!surface.approve && { 'ui.approve': 'the config gives it no "approve"' }),
      ...surface.cannot,
    },
  }));

export type SurfaceSettings = z.output<typeof surfaceSchema>;
