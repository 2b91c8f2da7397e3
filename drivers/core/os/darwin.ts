import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { listed, portsByPid } from './listed.ts';
import { posix } from './posix.ts';
import { MARKER_VARIABLE, type Os, type ProcessInfo } from './types.ts';

type Details = Pick<ProcessInfo, 'leader' | 'startedAt' | 'marker'>;

/** Reads `ps -axEww -o pid=,pgid=,state=,lstart=,command=` run with TZ=UTC and LC_TIME=C. */
export function parseDetails(output: string): Map<number, Details> {
  const details = new Map<number, Details>();
  for (const line of output.split('\n')) {
    const [, pid, group, state, started, rest] = /^\s*(\d+)\s+(\d+)\s+(\S+)\s+(.{24})(.*)$/.exec(line) ?? [];
    if (!started || state?.startsWith('Z')) continue;
    const marker = new RegExp(` ${MARKER_VARIABLE}=(.*?)(?= \\w+=|$)`).exec(rest ?? '')?.[1];
    details.set(Number(pid), { leader: Number(group), startedAt: Date.parse(`${started} UTC`), marker });
  }
  return details;
}

async function listProcesses(): Promise<ProcessInfo[]> {
  const { default: psList } = await import('ps-list');
  // ps-list has the command line free of the environment; it lacks the group and the marker.
  const [processes, { stdout }] = await Promise.all([
    psList(),
    promisify(execFile)('/bin/ps', ['-axEww', '-o', 'pid=,pgid=,state=,lstart=,command='], {
      // In the C locale, ps would escape each byte of a marker that is not ASCII.
      env: { TZ: 'UTC', LC_TIME: 'C', LC_CTYPE: 'en_US.UTF-8' },
      maxBuffer: 256 * 1024 * 1024,
    }),
  ]);
  const details = parseDetails(stdout);
  return processes.flatMap(({ pid, ppid, cmd, name }) => {
    const more = details.get(pid);
    return more ? [{ pid, ppid, command: cmd ?? name, ...more }] : [];
  });
}

/** Reads `lsof -Fpn`: a line for each process, then one for each of its addresses. */
export function parseLsof(output: string): Map<number, number[]> {
  return portsByPid(
    output
      .split(/^p/m)
      .flatMap((block) =>
        [...block.matchAll(/^n.*:(\d+)$/gm)].map(([, port]): [number, number] => [
          Number.parseInt(block),
          Number(port),
        ]),
      ),
  );
}

async function listeningPorts(pids: readonly number[]): Promise<Map<number, number[]>> {
  const args = ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', '-p', pids.join(','), '-Fpn'];
  // lsof exits 1 when any one of the pids has no match.
  return parseLsof(
    await new Promise((resolve) => execFile('/usr/sbin/lsof', args, (_error, stdout) => resolve(stdout))),
  );
}

export const darwin: Os = {
  ...posix,
  ...listed,
  listProcesses,
  listeningPorts,
  blindSpot: () =>
    'On macOS, a daemon that leaves its group and hides or clears its environment is not seen.',
  clockSlackMs: 1000,
  browsers: () =>
    ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
      (app) => `/Applications/${app}.app/Contents/MacOS/${app}`,
    ),
};
