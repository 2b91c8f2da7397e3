import { readdirSync, readFileSync } from 'node:fs';
import { posix } from './posix.ts';
import { MARKER_VARIABLE, type Os, type ProcessInfo } from './types.ts';

/** /proc counts in USER_HZ, which is 100 on every architecture that Node supports. */
const TICK_MS = 10;

/** Reads /proc/PID/stat. The name may hold spaces and brackets, so fields are counted from the last bracket. */
export function parseStat(stat: string): Omit<ProcessInfo, 'marker'> | undefined {
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  if (nameEnd < 0 || fields[0] === 'Z' || fields[0] === 'X') return undefined;
  return {
    pid: Number.parseInt(stat),
    ppid: Number(fields[1]),
    leader: Number(fields[3]),
    startedAt: Number(fields[19]) * TICK_MS,
    command: stat.slice(stat.indexOf('(') + 1, nameEnd),
  };
}

function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // The process has ended, or is another user's.
    return '';
  }
}

function readProcess(pid: string): ProcessInfo[] {
  const stat = parseStat(readProc(pid, 'stat'));
  if (!stat) return [];
  const marker = readProc(pid, 'environ')
    .split('\0')
    .find((entry) => entry.startsWith(`${MARKER_VARIABLE}=`))
    ?.slice(MARKER_VARIABLE.length + 1);
  const command = readProc(pid, 'cmdline').replaceAll('\0', ' ').trim() || stat.command;
  return [{ ...stat, command, marker }];
}

export const linux: Os = {
  ...posix,
  listProcesses: () =>
    Promise.resolve(
      readdirSync('/proc')
        .filter((name) => /^\d+$/.test(name))
        .flatMap(readProcess),
    ),
  now: () => Math.round(Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000),
  clockSlackMs: TICK_MS,
  browsers: () => ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser', 'microsoft-edge'],
};
