import path from 'node:path';
import { STAGES } from '../../drivers/checks/catalog.ts';
import { loadFaults, whyNotApplicable } from '../../drivers/faults/catalog.ts';
import type { Fault } from '../../drivers/faults/schema.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { UsageError } from '../../drivers/support/errors.ts';
import { list } from '../../drivers/support/text.ts';

export interface Selection {
  /** In the order of the stages. */
  faults: Fault[];
  notApplicable: { id: string; reason: string }[];
}

export async function selectFaults(
  platform: Platform,
  { faults = [], only }: { faults?: string[]; only?: string[] },
): Promise<Selection> {
  const all = await loadFaults([...platform.faults, ...faults.map((file) => path.resolve(file))]);
  const named = (fault: Fault, name: string): boolean => [fault.id, fault.stage].includes(name);
  const unknown = only?.filter((name) => !all.some((fault) => named(fault, name))) ?? [];
  if (unknown.length > 0)
    throw new UsageError(`--only: there is no control ${list(unknown)}.`, '--list shows them.');
  const chosen = all
    .filter((fault) => only?.some((name) => named(fault, name)) ?? true)
    .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
  const notApplicable = chosen.flatMap((fault) => {
    const reason = whyNotApplicable(fault, platform);
    return reason ? [{ id: fault.id, reason }] : [];
  });
  if (notApplicable.length === chosen.length)
    throw new UsageError(
      `No chosen control applies here: ${list(
        notApplicable.map(({ id, reason }) => `${id}, since ${reason}`),
        '; ',
      )}.`,
    );
  return { faults: chosen.filter((fault) => !whyNotApplicable(fault, platform)), notApplicable };
}
