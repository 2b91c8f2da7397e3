// What the matrix and the quarantine file have in common: their kinds of value, and the term of an exception.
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

export const TERM_MS = 14 * DAY_MS;
const MOST_RENEWALS = 2;

interface Term {
  /** When it first began. A renewal moves only `expiresAt`. */
  enteredAt?: number;
  expiresAt: number;
  renewals: number;
}

export interface TermStatus {
  state: 'in force' | 'expired' | 'exhausted' | 'invalid';
  why: string;
}

/** A quarantine and a fixture block run by the same rule: 14 days at a time, and twice again at most. */
export function judgeTerm({ enteredAt, expiresAt, renewals }: Term, now: number): TermStatus {
  const over = now > expiresAt;
  if (renewals > MOST_RENEWALS || (over && renewals === MOST_RENEWALS))
    return { state: 'exhausted', why: `it has used its ${MOST_RENEWALS} renewals` };
  if (over) return { state: 'expired', why: `it expired on ${day(expiresAt)}` };
  if (enteredAt !== undefined && enteredAt > now) return { state: 'invalid', why: 'it begins in the future' };
  if (expiresAt > Math.min(now + TERM_MS, (enteredAt ?? Infinity) + (renewals + 1) * TERM_MS))
    return { state: 'invalid', why: 'it lasts more than 14 days' };
  return { state: 'in force', why: `until ${day(expiresAt)}` };
}
