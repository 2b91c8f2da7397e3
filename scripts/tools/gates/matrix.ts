import { z } from 'zod';
import { instant, issue, judgeTerm, renewals } from './fields.ts';

export const OSES = ['ubuntu', 'macos', 'windows'] as const;
const MODES = { 1: ['vanilla-ni', 'bp-bridged-hooks'], 2: ['vanilla-ni'] };

const cellSchema = z.discriminatedUnion('status', [
  z.strictObject({ status: z.literal('supported') }),
  z.strictObject({
    status: z.literal('unsupported-by-vendor'),
    evidence: z.string().trim().min(1, "must cite the vendor's word"),
  }),
  z.strictObject({ status: z.literal('blocked'), issue }),
  z.strictObject({
    status: z.literal('fixture-blocked'),
    issue,
    enteredAt: instant.optional(),
    expiresAt: instant,
    renewals,
  }),
]);
const cell = z
  .preprocess((given) => (typeof given === 'string' ? { status: given.trim() } : given), cellSchema)
  .optional();
const harnessId = z.string().regex(/^[a-z][a-z0-9-]*$/);

export const matrixSchema = z.strictObject({
  schemaVersion: z.literal(1),
  harnesses: z.record(
    harnessId,
    z.strictObject({ tier: z.literal([1, 2]), ubuntu: cell, macos: cell, windows: cell }),
  ),
  /** With the reason. */
  exempt: z.record(harnessId, z.string().trim().min(1, 'must give the reason')).default({}),
});
export type Matrix = z.output<typeof matrixSchema>;

interface Cell {
  harness: string;
  os: (typeof OSES)[number];
  tier: 1 | 2;
  status: z.output<typeof cellSchema>['status'] | 'undeclared';
  label: string;
  /** It stands in the way of the all-green exit. */
  red: boolean;
  /** It blocks a release. */
  gating: boolean;
}

function judgeCell(given: z.output<typeof cell>, now: number): Pick<Cell, 'label' | 'red' | 'gating'> {
  if (!given) return { label: 'undeclared', red: true, gating: false };
  if (given.status === 'blocked') return { label: `blocked by ${given.issue}`, red: true, gating: true };
  if (given.status !== 'fixture-blocked')
    return { label: given.status === 'supported' ? 'supported' : '—', red: false, gating: false };
  const { state, why } = judgeTerm(given, now);
  const gating = state !== 'in force';
  return { label: `fixture-blocked by ${given.issue}, ${gating ? 'but ' : ''}${why}`, red: true, gating };
}

/** Every harness on every OS, so that none is passed over. */
export function listCells({ harnesses }: Matrix, now: number): Cell[] {
  return Object.entries(harnesses).flatMap(([harness, { tier, ...cells }]) =>
    OSES.map((os): Cell => {
      const { label, red, gating } = judgeCell(cells[os], now);
      const status = cells[os]?.status ?? 'undeclared';
      return { harness, os, tier, status, label, red, gating: gating && tier === 1 };
    }),
  );
}

export interface MatrixLane extends Pick<Cell, 'harness' | 'os' | 'tier'> {
  id: string;
  mode: string;
}

export type Schedule = 'nightly' | 'weekly';

/** Tier 1 runs nightly. Tier 2 runs nightly on ubuntu, and weekly everywhere. Without a schedule, all of them. */
export function listLanes(cells: readonly Cell[], schedule?: Schedule): MatrixLane[] {
  const due = ({ tier, os }: Cell): boolean =>
    !schedule || (schedule === 'weekly' ? tier === 2 : tier === 1 || os === 'ubuntu');
  return cells
    .filter((one) => one.status === 'supported' && due(one))
    .flatMap(({ harness, os, tier }) =>
      MODES[tier].map((mode) => ({ id: `${harness}/${os}/${mode}`, harness, os, mode, tier })),
    );
}
