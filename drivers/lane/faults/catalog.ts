import type { LaneConfig } from '../../config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { readJsonInput } from '../../core/json.ts';
import { fixtureFile } from '../../core/own-files.ts';
import { faultFileSchema, type Fault } from './schema.ts';

/** The generic faults, then those of each source: the name of a shipped file, or a path. */
export async function loadFaults(sources: readonly string[]): Promise<Fault[]> {
  const files = await Promise.all(
    ['generic', ...sources].map((source) => fixtureFile('faults', source, '.json')),
  );
  const found = new Map<string, { fault: Fault; file: string }>();
  for (const file of new Set(files)) {
    for (const fault of (await readJsonInput(file, faultFileSchema)).faults) {
      const twin = found.get(fault.id);
      if (twin) throw new UsageError(`${file}: the id "${fault.id}" is taken by a fault in ${twin.file}.`);
      found.set(fault.id, { fault, file });
    }
  }
  return [...found.values()].map(({ fault }) => fault);
}

export function whyNotApplicable({ os, wrap, stage, lane }: Fault, config: LaneConfig): string | undefined {
  if (os && !os.some((name) => name === process.platform)) return `it is for ${os.join(' and ')} only`;
  if (wrap?.bin === 'harness' && config.dispatch.via !== 'harness-cli')
    return `dispatch.via is "${config.dispatch.via}"`;
  if (lane && !config.cluster.standIn) return 'the config has no cluster.standIn';
  if (stage === 'install' && config.install.mode === 'routed')
    return 'install.mode is "routed", so nothing is packed';
  return undefined;
}
