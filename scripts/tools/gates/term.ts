import { day, DAY_MS } from './fields.ts';

const TERM_MS = 14 * DAY_MS;
const MOST_RENEWALS = 2;

export interface Term {
  /** When it first began. A renewal moves only `expiresAt`. */
  enteredAt?: number;
  expiresAt: number;
  renewals: number;
}

export interface Standing {
  state: 'in force' | 'expired' | 'exhausted' | 'invalid';
  why: string;
}

/** A quarantine and a fixture block run by the same rule: 14 days at a time, and twice again at most. */
export function standingOf({ enteredAt, expiresAt, renewals }: Term, now: number): Standing {
  const over = now > expiresAt;
  if (renewals > MOST_RENEWALS || (over && renewals === MOST_RENEWALS))
    return { state: 'exhausted', why: `it has used its ${MOST_RENEWALS} renewals` };
  if (over) return { state: 'expired', why: `it expired on ${day(expiresAt)}` };
  if (enteredAt !== undefined && enteredAt > now) return { state: 'invalid', why: 'it begins in the future' };
  if (expiresAt > Math.min(now + TERM_MS, (enteredAt ?? Infinity) + (renewals + 1) * TERM_MS))
    return { state: 'invalid', why: 'it lasts more than 14 days' };
  return { state: 'in force', why: `until ${day(expiresAt)}` };
}
