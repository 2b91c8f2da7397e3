// The field "explore" of a config.
import { z } from 'zod';
import { text } from '../core/fields.ts';
import { CONSTRUCTS } from '../platforms/program.ts';

export const exploreSchema = z.strictObject({
  /** Constructs that are not generated, each with a reason for the report. */
  without: z.partialRecord(z.enum(CONSTRUCTS), text).default({}),
  /** A folder of saved cases, which the standard suites run. */
  replay: text.optional(),
  /** How long the platform may refuse a command after a crash, such as until a lock expires. */
  recoveryMs: z.int().nonnegative().max(600_000).default(0),
});
