import path from 'node:path';
import { STAGES } from '../../drivers/checks/catalog.ts';
import { loadFaults } from '../../drivers/faults/catalog.ts';
import type { Fault } from '../../drivers/faults/schema.ts';
import type { Platform } from '../../drivers/platform/schema.ts';
import { UsageError } from '../../drivers/support/errors.ts';
import { list } from '../../drivers/support/text.ts';
import { fitted, whyUnfit } from './fit.ts';

export interface Selection {
  /** In the order of the stages. */
  faults: Fault[];
  notApplicable: { id: string; reason: string }[];
}

export async function selectFaults(
  platform: Platform,
  { faults = [], only }: { faults?: string[]; only?: string[] },
): Promise<Selection> {
  const generic = new Set((await loadFaults([])).map(({ id }) => id));
  const loaded = await loadFaults([...platform.faults, ...faults.map((file) => path.resolve(file))]);
  const all = loaded.map((fault) => (generic.has(fault.id) ? fitted(fault, platform) : fault));
  const whyNot = (fault: Fault): string | undefined => whyUnfit(fault, platform, generic.has(fault.id));
  const named = (fault: Fault, name: string): boolean => [fault.id, fault.stage].includes(name);
  const unknown = only?.filter((name) => !all.some((fault) => named(fault, name))) ?? [];
  if (unknown.length > 0)
    throw new UsageError(`--only: there is no control ${list(unknown)}.`, '--list shows them.');
  const chosen = all
    .filter((fault) => only?.some((name) => named(fault, name)) ?? true)
    .sort((a, b) => STAGES.indexOf(a.stage) - STAGES.indexOf(b.stage));
  const notApplicable = chosen.flatMap((fault) => {
    const reason = whyNot(fault);
    return reason ? [{ id: fault.id, reason }] : [];
  });
  const reasons = [...new Set(notApplicable.map(({ reason }) => reason))].map((reason) => {
    const ids = notApplicable.filter((one) => one.reason === reason).map(({ id }) => id);
    return `${list(ids, ', ', 2)}, since ${reason}`;
  });
  if (notApplicable.length === chosen.length)
    throw new UsageError(
      `No chosen control applies here: ${list(reasons, '; ')}.`,
      only
        ? undefined
        : 'Describe faults of this platform in a file, as docs/prove.md shows, and pass it to --faults.',
    );
  return { faults: chosen.filter((fault) => !whyNot(fault)), notApplicable };
}
