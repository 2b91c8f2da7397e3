// What a suite or a check may need of a lane, and why a lane lacks it.
import { STAGES } from '../core/checks.ts';
import { UsageError } from '../core/errors.ts';
import { CAPABILITIES, STOCK_PROCESSES, type Capability, type PlatformDriver } from '../platforms/driver.ts';
import { selectDriver } from './driver.ts';
import type { LaneConfig } from './schema.ts';
import { whyNoSessions } from './sessions.ts';
import { whyWithout } from './stages.ts';

/** The stages through which a run goes from its creation to its end. */
export const RUN_STAGES = ['create', 'dispatch', 'journal'] as const;

/** A stage of the lane, a capability of its driver, a stock process, "runs" (`RUN_STAGES` and `steps`) or "sessions". */
export const NEEDS = [...STAGES, ...CAPABILITIES, ...STOCK_PROCESSES, 'runs', 'sessions'] as const;

export type Need = (typeof NEEDS)[number];

export function lackingCapability({ lacks }: PlatformDriver, name: Capability): string {
  return lacks?.[name] ?? `the driver has no "${name}"`;
}

function isAmong<T extends Need>(names: readonly T[], need: Need): need is T {
  return names.some((name) => name === need);
}

/** The reason for the first of these that the lane lacks, if any. */
export function whyLacking(config: LaneConfig, ...needs: readonly Need[]): string | undefined {
  const driver = selectDriver(config);
  const explain = (need: Need): string | undefined => {
    if (need === 'runs') return whyWithout(config, ...RUN_STAGES) ?? explain('steps');
    if (need === 'sessions') return whyNoSessions(config);
    if (isAmong(STAGES, need)) return whyWithout(config, need);
    if (isAmong(CAPABILITIES, need))
      return driver.capabilities.includes(need) ? undefined : lackingCapability(driver, need);
    return driver.processes?.includes(need) ? undefined : `the driver has no stock process "${need}"`;
  };
  return needs.map(explain).find(Boolean);
}

/** For a lane that has no test but the stock ones. */
export function requireStockSuites(config: LaneConfig): void {
  const lacking = (['one-task', 'approval', 'fan-out'] as const).map((name) =>
    whyLacking(config, 'runs', name),
  );
  if (config.kind === 'cluster' || lacking.includes(undefined) || !whyNoSessions(config)) return;
  throw new UsageError(
    `The standard suites do not apply: they take a run through ${RUN_STAGES.join(', ')}, and ${lacking[0] ?? ''}.`,
    'Set testDir to a folder of your own specs, which do not call platformSuites().',
  );
}
