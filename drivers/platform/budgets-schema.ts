import { z } from 'zod';
import { STAGES } from '../checks/catalog.ts';

export const budgetsSchema = z.strictObject({
  /** Milliseconds, by stage. */
  stages: z.partialRecord(z.enum(STAGES), z.number().int().positive()).default({}),
  /** A stage over its budget fails the lane, where it would else be a warning. */
  gating: z.boolean().default(false),
});
