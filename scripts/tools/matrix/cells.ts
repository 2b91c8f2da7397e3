import { z } from 'zod';
import type { Harness } from '../../../drivers/agents/harnesses/harness-schema.ts';
import { parseJson } from '../../../drivers/core/json.ts';
import { squeezed } from '../../../drivers/core/text.ts';
import type { EXIT_CODES } from '../../exit-codes.ts';

export interface Outcome {
  status: 'passed' | 'failed' | 'blocked' | 'not-applicable';
  /** For all but a pass. */
  reason?: string;
}

export interface Cell extends Outcome {
  harness: string;
  mode: string;
  /** The folder of its lane's evidence. */
  out?: string;
}

/** What `run --json` prints, also for a usage error. */
const resultSchema = z.object({
  verdict: z.string(),
  failures: z.array(z.object({ message: z.string(), class: z.string().optional() })),
  cause: z.number().default(0),
});

export function readOutcome({ rehearsal }: Pick<Harness, 'rehearsal'>, stdout: string): Outcome {
  const result = parseJson(stdout, resultSchema);
  if (!result.ok) return { status: 'failed', reason: 'The lane ended without a verdict.' };
  const { verdict, failures, cause } = result.value;
  if (verdict === 'passed') return { status: 'passed' };
  const { message = 'The lane gave no reason.', class: kind = 'red' } = failures[cause] ?? {};
  if (!rehearsal?.writeTool && kind === 'auth-expired')
    return {
      status: 'not-applicable',
      reason: "It starts, and then needs its vendor's login (auth-expired).",
    };
  return { status: verdict === 'blocked' ? 'blocked' : 'failed', reason: squeezed(message) };
}

/** A matrix in which nothing ran has not passed. */
export function judgeCells(cells: readonly Outcome[]): Exclude<keyof typeof EXIT_CODES, 'usage'> {
  const has = (status: Outcome['status']): boolean => cells.some((cell) => cell.status === status);
  if (has('failed')) return 'failed';
  return has('blocked') || !has('passed') ? 'blocked' : 'passed';
}

/** A row for each harness, and beneath them the reasons, by number. */
export function drawTable(cells: readonly Cell[]): string[] {
  const distinct = (pick: (cell: Cell) => string | undefined): string[] => [
    ...new Set(cells.flatMap((cell) => pick(cell) ?? [])),
  ];
  const [modes, reasons] = [distinct(({ mode }) => mode), distinct(({ reason }) => reason)];
  const show = ({ status, reason }: Cell): string =>
    (status === 'not-applicable' ? 'n/a' : status) + (reason ? ` [${reasons.indexOf(reason) + 1}]` : '');
  const rows = [
    ['harness', ...modes],
    ...distinct(({ harness }) => harness).map((id) => [
      id,
      ...cells.filter(({ harness }) => harness === id).map(show),
    ]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0)) + 3;
  return [
    ...rows.map((row) =>
      row
        .map((text, column) => text.padEnd(width(column)))
        .join('')
        .trimEnd(),
    ),
    ...(reasons.length > 0 ? [''] : []),
    ...reasons.map((reason, index) => `[${index + 1}] ${reason}`),
  ];
}
