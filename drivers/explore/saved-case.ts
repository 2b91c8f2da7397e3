// The file in which a finding is saved.
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { UsageError } from '../core/errors.ts';
import { readJsonInput } from '../core/json.ts';
import type { Construct } from '../platforms/program.ts';
import { caseSchema, INVARIANTS, normalise, type Case } from './case.ts';
import { describeFailure, type Finding } from './finding.ts';
import { predict } from './model.ts';
import { listConstructs } from './shape.ts';

const savedSchema = z.strictObject({
  schemaVersion: z.literal(1, 'must be 1, the only version that this platform-e2e reads'),
  invariant: z.enum(INVARIANTS),
  /** For people. */
  message: z.string().min(1),
  /** It did not show in every run, so it is tried several times. */
  intermittent: z.boolean().optional(),
  case: caseSchema
    .transform((one): Case => ({ ...normalise(one), disturbance: one.disturbance }))
    .refine(
      (one) => !predict(one).ambiguous,
      'has no single right outcome, since errors in it may overtake each other',
    ),
});
export type SavedCase = z.output<typeof savedSchema>;

export function toSavedCase(finding: Finding): SavedCase {
  const [times, runs] = finding.showed;
  return {
    schemaVersion: 1,
    invariant: finding.violation.invariant,
    message: describeFailure(finding),
    ...(times < runs && { intermittent: true }),
    case: finding.case,
  };
}

/** Refuses a case that needs any other construct than these. */
export async function readSavedCase(file: string, constructs: readonly Construct[]): Promise<SavedCase> {
  const saved = await readJsonInput(file, savedSchema);
  const needed = [
    ...listConstructs(predict(saved.case).shape),
    ...(saved.case.disturbance?.rival === 'create' ? (['named-run'] as const) : []),
  ];
  const lacking = needed.find((name) => !constructs.includes(name));
  if (!lacking) return saved;
  throw new UsageError(
    `${file} needs the construct "${lacking}", which the driver lacks or explore.without turns off.`,
    'Remove the case, or turn the construct on.',
  );
}

/** The scripts and bug reports of the findings may lie beside them. */
export function listSavedCases(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(
      `explore.replay: ${folder} is not a folder.`,
      'Copy a case from the "findings" of "explore" into it, or remove the field.',
    );
  return readdirSync(folder)
    .filter((name) => /^[^.].*\.json$/i.test(name))
    .sort()
    .map((name) => path.join(folder, name));
}
