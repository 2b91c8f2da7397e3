import { z } from 'zod';
import { text } from './fields.ts';

export const goldensSchema = z.strictObject({
  /** A corpus must have been captured at this commit or before it. */
  cutoff: text.optional(),
});
