import { z } from 'zod';
import { text } from '../core/fields.ts';

export const goldensSchema = z
  .strictObject({
    /** The corpus: the goldens and their manifest. */
    dir: text.optional(),
    /** A corpus must have been captured at this commit or before it. */
    cutoff: text.optional(),
    /** Event types that are neither stored nor compared. */
    ignoreEvents: z.array(text).default([]),
    /** The same for fields of an event's data: `field`, or `TYPE.field`. */
    ignoreFields: z.array(text).default([]),
  })
  .refine(({ dir, cutoff }) => dir !== undefined || cutoff === undefined, {
    path: ['dir'],
    error: 'is missing, so goldens.cutoff would guard nothing',
  });

export type GoldenSettings = z.output<typeof goldensSchema>;
