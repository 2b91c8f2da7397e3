// Apart from the errors, which every command loads, so that --help does without zod.
import { z } from 'zod';

export const problemSchema = z.object({
  /** Whether a check failed, the usage was wrong, or a prerequisite is missing. */
  kind: z.enum(['failed', 'blocked', 'usage']),
  /** One sentence that names the cause. */
  message: z.string(),
  /** What should have been the case. */
  expected: z.string().optional(),
  /** What was the case. */
  seen: z.string().optional(),
  /** Where a check found several things, a sentence for each. It is a known defect only if all are on record. */
  findings: z.array(z.string()).optional(),
  /** The platform command that showed the problem. */
  command: z.string().optional(),
  /** What the user can do about it. */
  fix: z.string().optional(),
  /** The class of failure, if the cause is known. The evidence calls any other failure "red". */
  class: z.enum(['red', 'product-flake', 'infra-flake', 'auth-expired', 'quota-exhausted']).optional(),
});

/** Why something did not pass. */
export type Problem = z.infer<typeof problemSchema>;
