import path from 'node:path';
import type { ProcessInfo } from '../os/index.ts';
import type { Spawn } from './temp-root.ts';

export interface Claim {
  /** A sandbox, or a temp root with all its sandboxes. */
  root: string;
  /** Its number, or for a temp root the start of all its numbers. */
  tag: string;
  spawns: readonly Spawn[];
  /** Processes found to be ours earlier: they stay ours when their parent has gone. */
  known: ReadonlySet<string>;
  clockSlackMs: number;
}

export function identity({ pid, startedAt }: ProcessInfo): string {
  return `${pid}@${startedAt}`;
}

function ownSpawns({ spawns, root }: Claim): Spawn[] {
  return spawns.filter((spawn) => isUnder(root, spawn.owner));
}

function isUnder(root: string, dir?: string): boolean {
  return dir === root || !!dir?.startsWith(root + path.sep);
}

/** Those that cannot be read and might be ours. Another user's is a bystander, unless its pid has been ours. */
export function unknownProcesses(table: readonly ProcessInfo[], claim: Claim): ProcessInfo[] {
  const pids = new Set([
    ...ownSpawns(claim).flatMap(({ pid, releasedAt }) => (releasedAt === undefined ? [pid] : [])),
    ...[...claim.known].map((known) => Number.parseInt(known)),
  ]);
  return table.filter(({ pid, unreadable }) => unreadable === 'this user' || (unreadable && pids.has(pid)));
}

/** The processes that provably stem from `root`. A name, a port or a cwd is never proof. */
export function ownedProcesses(table: readonly ProcessInfo[], claim: Claim): ProcessInfo[] {
  const slack = claim.clockSlackMs;
  const byPid = new Map(table.map((entry) => [entry.pid, entry]));
  const spawns = ownSpawns(claim);

  const stemsFrom = (entry: ProcessInfo, spawn: Spawn): boolean => {
    if (entry.unreadable || entry.startedAt < spawn.from - slack) return false;
    if (entry.pid === spawn.pid) return spawn.releasedAt === undefined && entry.startedAt <= spawn.to + slack;
    if (entry.leader !== spawn.pid || spawn.releasedAt !== undefined) return false;
    const holder = byPid.get(spawn.pid);
    return !holder || holder.startedAt <= spawn.to + slack;
  };

  const owned = new Set(
    table.filter(
      (entry) =>
        isUnder(claim.root, entry.marker) ||
        entry.tag?.startsWith(claim.tag) === true ||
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
