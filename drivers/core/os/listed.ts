import { hostname } from 'node:os';
import type { ProcessTable } from './types.ts';

/** For an OS whose processes are known only through a listing, with start times on the wall clock. */
export const listed: Pick<ProcessTable, 'now' | 'isStill' | 'tagged' | 'pidSpace'> = {
  now: () => Date.now(),
  // A second listing would take longer than the first is old.
  isStill: () => true,
  tagged: () => undefined,
  pidSpace: () => hostname(),
};

export function portsByPid(pairs: Iterable<[pid: number, port: number]>): Map<number, number[]> {
  const ports = new Map<number, number[]>();
  for (const [pid, port] of pairs) ports.set(pid, [...(ports.get(pid) ?? []), port]);
  return ports;
}
