import { z } from 'zod';
import { STAGES } from '../core/checks.ts';

const error = 'must be a whole number of milliseconds above 0, such as 30000';

export const budgetsSchema = z.strictObject({
  /** Milliseconds, by stage: the most that its checks may take, over all tests. */
  stages: z.partialRecord(z.enum(STAGES), z.int({ error }).positive({ error })).default({}),
  /** A stage over its budget fails the lane, where it would else be a warning. */
  gating: z.boolean().default(false),
});

export type Budgets = z.output<typeof budgetsSchema>;
