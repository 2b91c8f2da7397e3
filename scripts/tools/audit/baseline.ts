// The breaches of the time policy that a repository had when it adopted the audit. It holds amounts and no
// lines, so that code can move, and a wait can get shorter but not longer.
import { z } from 'zod';
import { count } from '../../../drivers/core/text.ts';
import type { Document } from './documents.ts';
import { TIME_KINDS, type Finding, type TimeFinding } from './finding.ts';

export const BASELINE_FILE = 'testing/time-baseline.json';

export const baselineSchema = z.strictObject({
  schemaVersion: z.literal(1),
  files: z.record(z.string(), z.partialRecord(z.enum(TIME_KINDS), z.array(z.number().nullable()))),
});
export type Baseline = z.infer<typeof baselineSchema>;
type Breach = Pick<TimeFinding, 'file' | 'kind' | 'amount'>;

export function breachesOf({ files }: Baseline): Breach[] {
  return Object.entries(files).flatMap(([file, kinds]) =>
    TIME_KINDS.flatMap((kind) => (kinds[kind] ?? []).map((amount) => ({ file, kind, amount }))),
  );
}

export function baselineOf(breaches: Breach[]): Baseline {
  const files: Baseline['files'] = {};
  for (const { file, kind, amount } of breaches.toSorted(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file),
  ))
    ((files[file] ??= {})[kind] ??= []).push(amount);
  return { schemaVersion: 1, files };
}

/** The breaches that the baseline does not cover. Each entry covers one, of its own amount or a smaller one. */
export function beyond<T extends Breach>(baseline: Baseline, breaches: T[]): T[] {
  const left = structuredClone(baseline.files);
  const size = (amount: number | null): number => amount ?? Number.MAX_VALUE;
  const claim = ({ file, kind, amount }: T, exactly: boolean): boolean => {
    const entries = left[file]?.[kind]?.sort((a, b) => size(a) - size(b)) ?? [];
    const index = entries.findIndex((entry) => (exactly ? entry === amount : size(entry) >= size(amount)));
    return index >= 0 && entries.splice(index, 1).length > 0;
  };
  // Equal amounts first, so that the finding is the line that changed.
  return breaches.filter((breach) => !claim(breach, true)).filter((breach) => !claim(breach, false));
}

export function grownSince(before: Baseline, now: Document<Baseline>, ref: string): Finding[] {
  const added = beyond(before, breachesOf(now.value));
  return [...new Set(added.map(({ file }) => file))].map((file) => ({
    kind: 'lowered',
    ...now.at('files', file),
    message: `the baseline excuses ${count(added.filter((one) => one.file === file).length, 'breach', 'breaches')} in ${file} that it did not at ${ref}`,
  }));
}
