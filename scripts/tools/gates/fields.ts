// The kinds of value in the files that people edit by hand.
import { z } from 'zod';

export const HOUR_MS = 60 * 60 * 1000;
export const DAY_MS = 24 * HOUR_MS;

/** Milliseconds. A date alone is its start in UTC. A time needs its zone, since a runner's is not its author's. */
export const instant = z
  .string()
  .trim()
  .pipe(
    z.union(
      [z.iso.date(), z.iso.datetime({ offset: true }), z.iso.datetime({ offset: true, precision: -1 })],
      {
        error: ({ input }) =>
          `${JSON.stringify(input)} is ambiguous or no date; write 2026-03-01, or 2026-03-01T12:00:00Z`,
      },
    ),
  )
  .transform((text) => Date.parse(text));

const NO_ISSUE = 'must name an issue, by its number or its URL';

export const issue = z
  .union(
    [
      z.number().int().positive(),
      z
        .string()
        .trim()
        .regex(/^(#?\d+|[\w.-]+\/[\w.-]+#\d+|[A-Z][A-Z0-9]+-\d+|https?:\/\/\S+)$/, NO_ISSUE),
    ],
    { error: NO_ISSUE },
  )
  .transform((given) => String(given).replace(/^(?=\d+$)/, '#'));

export const laneId = z
  .string()
  .trim()
  .regex(/^[a-z0-9][a-z0-9./-]*$/, 'must be the id of a lane, such as "codex/ubuntu/vanilla-ni"');

export const renewals = z.number().int().nonnegative().default(0);

export function day(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}
