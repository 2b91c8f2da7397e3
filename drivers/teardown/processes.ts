import { os, type ProcessInfo } from '../os/index.ts';
import { readSpawns } from '../sandbox/ledger.ts';
import type { Site } from '../sandbox/site.ts';
import { inTime, pollUntil } from '../support/poll.ts';
import { identity, ownedProcesses } from './ownership.ts';

export interface Sweep {
  /** Alive when they should have been gone. */
  found: ProcessInfo[];
  /** Alive even after SIGKILL. */
  unkillable: ProcessInfo[];
}

export interface SweepLimits {
  /** Time for processes that are already on their way out. */
  settleMs: number;
  /** Time after each signal. */
  stopMs: number;
}

/** Finds and ends what stems from `root`: TERM, then KILL, then a last look. */
export async function sweepProcesses(site: Site, root: string, limits: SweepLimits): Promise<Sweep> {
  const known = new Set<string>();
  let alive: ProcessInfo[] = [];
  const drain = (timeoutMs: number, act?: (entry: ProcessInfo) => Promise<void>): Promise<boolean> =>
    inTime(
      pollUntil({ reason: 'processes to end', timeoutMs }, async () => {
        const spawns = await readSpawns(site.ledger);
        alive = ownedProcesses(await os.listProcesses(), {
          root,
          spawns,
          known,
          clockSlackMs: os.clockSlackMs,
        });
        for (const entry of alive) {
          known.add(identity(entry));
          // Straight after the listing, so the pid still means this process.
          await act?.(entry);
        }
        return alive.length === 0;
      }),
    );

  if (await drain(limits.settleMs)) return { found: [], unkillable: [] };
  const found = alive;
  const asked = new Set<string>();
  const askOnce = async (entry: ProcessInfo): Promise<void> => {
    if (asked.has(identity(entry))) return;
    asked.add(identity(entry));
    await os.signal(entry.pid, 'SIGTERM');
  };
  if (!(await drain(limits.stopMs, askOnce)))
    await drain(limits.stopMs, (entry) => os.signal(entry.pid, 'SIGKILL'));
  return { found, unkillable: alive };
}
