import { DAY_MS } from '../tools/gates/fields.ts';
import { toHistory, type LedgerRecord } from '../tools/gates/ledger.ts';
import { matrixSchema } from '../tools/gates/matrix.ts';
import { quarantineSchema } from '../tools/gates/quarantine.ts';

export const [LANE, TWIN] = ['codex/ubuntu/vanilla-ni', 'codex/ubuntu/bp-bridged-hooks'];
export const at = (days: number) => Date.parse('2026-03-01T03:00:00Z') + days * DAY_MS;
export const iso = (days: number) => new Date(at(days)).toISOString();

export const FLAKE = { class: 'product-flake', check: 'ui.status', hard: false };

export function night(
  day: number,
  laneId: string,
  failures: LedgerRecord['failures'] = [],
  more: Partial<LedgerRecord> = {},
): LedgerRecord {
  const verdict = failures.length ? 'failed' : 'passed';
  return {
    schemaVersion: 1,
    laneId,
    runId: `run-${Math.floor(day)}`,
    trigger: 'schedule',
    startedAt: iso(day - 0.001),
    endedAt: iso(day),
    verdict,
    rehearsal: false,
    partial: false,
    failures,
    ...more,
  };
}

/** One night for each sign, from day 0: "." is green and "x" a flake. The twin lane is always green. */
export const nights = (signs: string) =>
  Array.from(signs).flatMap((sign, day) => [night(day, LANE, sign === 'x' ? [FLAKE] : []), night(day, TWIN)]);

export const entry = (from: number, to: number, more = {}) => ({
  laneId: LANE,
  issue: 7,
  class: 'product-flake',
  enteredAt: iso(from),
  expiresAt: iso(to),
  renewals: 0,
  ...more,
});

const UNSUPPORTED = { status: 'unsupported-by-vendor', evidence: 'a test' };
export const supportMatrix = (cells = {}, more = {}) => ({
  schemaVersion: 1,
  harnesses: {
    codex: { tier: 1, ubuntu: 'supported', macos: UNSUPPORTED, windows: UNSUPPORTED, ...cells },
    ...more,
  },
});

export function facts(
  records: LedgerRecord[],
  now: number,
  entries: object[] = [],
  matrix: object = supportMatrix(),
) {
  return {
    matrix: matrixSchema.parse(matrix),
    entries: quarantineSchema.parse({ schemaVersion: 1, entries }).entries,
    history: toHistory(records, now),
    now,
  };
}
