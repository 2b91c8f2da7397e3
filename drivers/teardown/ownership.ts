import path from 'node:path';
import type { ProcessInfo } from '../os/index.ts';
import type { Spawn } from '../sandbox/ledger.ts';

export interface Claim {
  /** A sandbox, or a site with all its sandboxes. */
  root: string;
  spawns: readonly Spawn[];
  /** Processes found to be ours earlier: they stay ours when their parent has gone. */
  known: ReadonlySet<string>;
  clockSlackMs: number;
}

export function identity({ pid, startedAt }: ProcessInfo): string {
  return `${pid}@${startedAt}`;
}

/** The processes that provably stem from `root`. A name, a port or a cwd is never proof. */
export function ownedProcesses(table: readonly ProcessInfo[], claim: Claim): ProcessInfo[] {
  const slack = claim.clockSlackMs;
  const under = (dir?: string): boolean => dir === claim.root || !!dir?.startsWith(claim.root + path.sep);
  const byPid = new Map(table.map((entry) => [entry.pid, entry]));
  const spawns = claim.spawns.filter((spawn) => under(spawn.owner));

  const stemsFrom = (entry: ProcessInfo, spawn: Spawn): boolean => {
    if (entry.startedAt < spawn.from - slack) return false;
    if (entry.pid === spawn.pid) return spawn.releasedAt === undefined && entry.startedAt <= spawn.to + slack;
    // Windows has no groups, but there an orphan keeps its dead parent's pid.
    if ((entry.leader ?? entry.ppid) !== spawn.pid) return false;
    if (spawn.releasedAt !== undefined)
      return entry.leader === undefined && entry.startedAt <= spawn.releasedAt;
    const holder = byPid.get(spawn.pid);
    return !holder || holder.startedAt <= spawn.to + slack;
  };

  const owned = new Set(
    table.filter(
      (entry) =>
        under(entry.marker) ||
        claim.known.has(identity(entry)) ||
        spawns.some((spawn) => stemsFrom(entry, spawn)),
    ),
  );
  // A Set's loop also visits what is added to it, so this reaches every generation.
  for (const parent of owned) {
    for (const entry of table)
      if (entry.ppid === parent.pid && entry.startedAt >= parent.startedAt) owned.add(entry);
  }
  return [...owned];
}
