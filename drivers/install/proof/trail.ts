import { z } from 'zod';
import { npmLogSchema } from '../npm/debug-log.ts';

/** The logs of one install, and what they may show. */
export const trailSchema = z.object({
  /** The one allowed origin, for people. */
  title: z.string(),
  /** Where the scopes were routed. */
  origin: z.string(),
  /** How the packages were to travel: from that registry, as files given to npm, or as an installer likes. */
  carrier: z.enum(['registry', 'files', 'installer']),
  npm: npmLogSchema,
  /** What the origin itself logged meanwhile, in any format that has the request's path. */
  requestLog: z.string().optional(),
});

export type Trail = z.infer<typeof trailSchema>;
