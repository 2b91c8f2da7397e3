import path from 'node:path';
import { STAGES } from '../../../drivers/core/checks.ts';
import { loadFaults, type Fault } from '../../../drivers/lane/faults/schema.ts';
import type { LaneConfig } from '../../../drivers/config/schema.ts';
import { UsageError } from '../../../drivers/core/errors.ts';
import { list } from '../../../drivers/core/text.ts';
import { fitted, whyUnfit } from './fit.ts';

export interface Selection {
  /** In the order of the stages. */
  faults: Fault[];
  notApplicable: { id: string; reason: string }[];
}

export async function selectFaults(
  config: LaneConfig,
  { faults = [], only }: { faults?: string[]; only?: string[] },
): Promise<Selection> {
  const generic = new Set((await loadFaults([])).map(({ id }) => id));
  const loaded = await loadFaults([...config.faults, ...faults.map((file) => path.resolve(file))]);
  const all = loaded.map((fault) => (generic.has(fault.id) ? fitted(fault, config) : fault));
  const whyNot = (fault: Fault): string | undefined => whyUnfit(fault, config, generic.has(fault.id));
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
