import { os, type ProcessInfo } from '../os/index.ts';
import { ownerTag, readSpawns, type TempRoot } from './temp-root.ts';
import { errorMessage } from '../errors.ts';
import { inTime, pollUntil } from '../poll.ts';
import { excerpt } from '../text.ts';
import { identity, ownedProcesses, unknownProcesses, type Claim } from './ownership.ts';

export interface Survivor {
  pid: number;
  command: string;
  /** The TCP ports that it listened on. */
  ports: number[];
}

export interface Sweep {
  /** Alive when they should have been gone. */
  found: Survivor[];
  /** Why something may be running even now, each as a clause. */
  doubts: string[];
}

export interface SweepLimits {
  /** Time for processes that are already on their way out. */
  settleMs: number;
  /** Time after each signal. */
  stopMs: number;
  /** Processes to leave alone, from `listOwnProcesses`. */
  spare?: ReadonlyMap<string, Survivor>;
}

export function describeSurvivor({ pid, command, ports }: Survivor): string {
  return `pid ${pid}${ports.length ? `, listening on port ${ports.join(', ')}` : ''}: ${excerpt(command, 400)}`;
}

async function readClaim(tempRoot: TempRoot, root: string, known: ReadonlySet<string>): Promise<Claim> {
  const spawns = await readSpawns(tempRoot.spawnLog);
  return { root, tag: ownerTag(tempRoot, root), spawns, known, clockSlackMs: os.clockSlackMs };
}

/** The processes that stem from `root` now, by their identities. */
export async function listOwnProcesses(tempRoot: TempRoot, root: string): Promise<Map<string, Survivor>> {
  const claim = await readClaim(tempRoot, root, new Set());
  const own = ownedProcesses(await os.listProcesses(), claim);
  const described = await withPorts(own);
  return new Map(
    own.flatMap((entry, index) => (described[index] ? [[identity(entry), described[index]]] : [])),
  );
}

async function withPorts(entries: readonly ProcessInfo[]): Promise<Survivor[]> {
  if (entries.length === 0) return [];
  // The ports only add to a finding, so a tool that fails must not stop the sweep.
  const ports = await os.listeningPorts(entries.map(({ pid }) => pid)).catch(() => undefined);
  return entries.map(({ pid, command }) => ({ pid, command, ports: [...new Set(ports?.get(pid))] }));
}

/** Finds and ends what stems from `root`: TERM, then KILL, then a last look. */
export async function sweepProcesses(tempRoot: TempRoot, root: string, limits: SweepLimits): Promise<Sweep> {
  const known = new Set<string>();
  let [alive, unknown]: [ProcessInfo[], ProcessInfo[]] = [[], []];
  const drain = (timeoutMs: number, signal?: 'SIGTERM' | 'SIGKILL'): Promise<boolean> => {
    const signalled = new Set<string>();
    const look = async (): Promise<boolean> => {
      const claim = await readClaim(tempRoot, root, known);
      const table = (await os.listProcesses()).filter((entry) => !limits.spare?.has(identity(entry)));
      [alive, unknown] = [ownedProcesses(table, claim), unknownProcesses(table, claim)];
      for (const entry of alive) {
        known.add(identity(entry));
        if (!signal || signalled.has(identity(entry)) || !os.isStill(entry)) continue;
        signalled.add(identity(entry));
        await os.signal(entry.pid, signal);
      }
      return alive.length === 0;
    };
    return inTime(pollUntil({ reason: 'processes to end', timeoutMs }, look));
  };

  let found: Survivor[] = [];
  try {
    if (!(await drain(limits.settleMs))) {
      found = await withPorts(alive);
      if (!(await drain(limits.stopMs, 'SIGTERM'))) await drain(limits.stopMs, 'SIGKILL');
    }
  } catch (error) {
    return {
      found,
      doubts: [`the processes could not be listed (${errorMessage(error).split('\n')[0] ?? ''})`],
    };
  }
  const doubts = [
    ...alive.map(({ pid }) => `pid ${pid} outlived SIGKILL`),
    ...unknown.map(({ pid }) => `pid ${pid} cannot be read, so it may be ours`),
  ];
  return { found, doubts };
}
