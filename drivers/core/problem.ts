// Apart from the errors, which every command loads, so that --help does without zod.
import { z } from 'zod';

export const problemSchema = z.object({
  kind: z.enum(['failed', 'blocked', 'usage']),
  /** One sentence that names the cause. */
  message: z.string(),
  expected: z.string().optional(),
  seen: z.string().optional(),
  /** Where a check found several things, a sentence for each. It is a known defect only if all are on record. */
  findings: z.array(z.string()).optional(),
  /** The platform command that showed the problem. */
  command: z.string().optional(),
  fix: z.string().optional(),
  /** Set where the cause is known. The evidence calls any other failure "red". */
  class: z.enum(['red', 'product-flake', 'infra-flake', 'auth-expired', 'quota-exhausted']).optional(),
});

/** Why something did not pass, as data that can cross a process boundary. */
export type Problem = z.infer<typeof problemSchema>;
