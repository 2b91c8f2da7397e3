import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import which from 'which';
import { hasCode } from '../errors.ts';
import { posix } from './posix.ts';
import { MARKER_VARIABLE, type Os, type ProcessInfo } from './types.ts';

/** /proc counts in USER_HZ, which is 100 on every architecture that Node supports. */
const TICK_MS = 10;
const LOCKS_LIMIT = /^Max file locks\s+(\S+)\s+(\S+)/m;
const MAX_PASSES = 10;

/** Reads /proc/PID/stat. The name may hold spaces and brackets, so fields are counted from the last bracket. */
export function parseStat(stat: string): ProcessInfo | undefined {
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  // A process whose first thread has ended shows as a zombie while its others run on.
  const dead = fields[0] === 'X' || (fields[0] === 'Z' && Number(fields[17]) <= 1);
  if (nameEnd < 0 || dead) return undefined;
  return {
    pid: Number.parseInt(stat),
    ppid: Number(fields[1]),
    leader: Number(fields[3]),
    startedAt: Number(fields[19]) * TICK_MS,
    command: stat.slice(stat.indexOf('(') + 1, nameEnd),
  };
}

/** Empty when the process has ended, and undefined when it is there but may not be read. */
function readProc(pid: number | string, file: string): string | undefined {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch (error) {
    return hasCode(error, 'ENOENT', 'ESRCH') ? '' : undefined;
  }
}

function readProcess(pid: string): ProcessInfo[] {
  const [stat, limits] = [readProc(pid, 'stat'), readProc(pid, 'limits')];
  if (stat === undefined || limits === undefined) {
    const uid = statSync(`/proc/${pid}`, { throwIfNoEntry: false })?.uid;
    const unreadable = uid === process.getuid?.() ? 'this user' : 'another user';
    return uid === undefined
      ? []
      : [{ pid: Number(pid), ppid: 0, startedAt: Number.NaN, command: '', unreadable }];
  }
  const entry = parseStat(stat);
  if (!entry) return [];
  const marker = readProc(pid, 'environ')
    ?.split('\0')
    .find((variable) => variable.startsWith(`${MARKER_VARIABLE}=`))
    ?.slice(MARKER_VARIABLE.length + 1);
  const command = (readProc(pid, 'cmdline') ?? '').replaceAll('\0', ' ').trim() || entry.command;
  return [{ ...entry, command, marker, tag: LOCKS_LIMIT.exec(limits)?.[1] }];
}

/** Goes on until no pid is new, or a daemon that forks and exits meanwhile would be in no listing. */
function listProcesses(): ProcessInfo[] {
  const read = new Map<string, ProcessInfo[]>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const fresh = readdirSync('/proc').filter((name) => /^\d+$/.test(name) && !read.has(name));
    if (fresh.length === 0) break;
    for (const pid of fresh) read.set(pid, readProcess(pid));
  }
  return [...read.values()].flat();
}

/** Reads /proc/net/tcp or tcp6: the port of each listening socket, by its inode. */
export function parseListeners(table: string): [inode: string, port: number][] {
  return table
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => fields[3] === '0A')
    .map((fields) => [fields[9] ?? '', Number.parseInt(fields[1]?.split(':')[1] ?? '', 16)]);
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function readPorts(pid: number): number[] {
  const listeners = new Map(
    ['tcp', 'tcp6'].flatMap((table) => parseListeners(readProc(pid, `net/${table}`) ?? '')),
  );
  return (orNothing(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap((fd) => {
    const inode = /^socket:\[(\d+)]$/.exec(orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? '')?.[1];
    return listeners.get(inode ?? '') ?? [];
  });
}

let prlimit: string | null | undefined;

/** The tag is the soft limit on file locks: every child inherits it, and no kernel since 2.4 enforces it. */
function tagger(): string | null {
  if (prlimit !== undefined) return prlimit;
  const free = LOCKS_LIMIT.exec(readProc('self', 'limits') ?? '')?.[2] === 'unlimited';
  return (prlimit = free
    ? which.sync('prlimit', { path: `/usr/bin:/bin:${process.env.PATH ?? ''}`, nothrow: true })
    : null);
}

export const linux: Os = {
  ...posix,
  listProcesses: () => Promise.resolve(listProcesses()),
  now: () => Math.round(Number.parseFloat(readFileSync('/proc/uptime', 'utf8')) * 1000),
  clockSlackMs: TICK_MS,
  isStill: ({ pid, startedAt }) => parseStat(readProc(pid, 'stat') ?? '')?.startedAt === startedAt,
  tagged(argv, tag) {
    const program = tagger();
    return program ? [program, `--locks=${tag}:`, '--', ...argv] : undefined;
  },
  blindSpot: () =>
    tagger()
      ? undefined
      : 'Without a usable prlimit (util-linux), a daemon that clears its environment is not seen.',
  listeningPorts: (pids) => Promise.resolve(new Map(pids.map((pid) => [pid, readPorts(pid)]))),
  pidSpace: () =>
    [
      readProc('sys', 'kernel/random/boot_id')?.trim(),
      orNothing(() => readlinkSync('/proc/self/ns/pid')),
    ].join(' '),
  browsers: () => ['google-chrome-stable', 'google-chrome', 'chromium', 'chromium-browser', 'microsoft-edge'],
};
