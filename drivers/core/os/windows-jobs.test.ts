// The moments that a real run meets only by chance. "npm run test:windows" has the rest.
import { beforeEach, expect, test, vi } from 'vitest';
import { windows } from './windows.ts';

interface Process {
  ppid: number;
  startedAt: number;
  job?: number;
}

/** A process's handle is its pid. */
const { table, state } = vi.hoisted(() => ({
  table: new Map<number, Process>(),
  state: { lastJob: 1000, refuses: false, afterSnapshot: () => undefined as unknown },
}));

vi.mock('./windows-api.ts', () => {
  const members = (job: number) => [...table].flatMap(([pid, one]) => (one.job === job ? [pid] : []));
  const api = {
    GetLastError: () => 5,
    CloseHandle: () => 1,
    CreateJobObjectW: () => ++state.lastJob,
    SetInformationJobObject: () => 1,
    OpenProcess: (_access: number, _inherit: 0, pid: number) => pid,
    GetExitCodeProcess: (pid: number, code: Buffer) => code.writeUInt32LE(table.has(pid) ? 259 : 0),
    TerminateProcess: (pid: number) => table.delete(pid),
    TerminateJobObject: (job: number) => members(job).map((pid) => table.delete(pid)).length + 1,
    AssignProcessToJobObject: (job: number, pid: number) =>
      Number(!state.refuses && table.has(pid) && !!Object.assign(table.get(pid) ?? {}, { job })),
    QueryInformationJobObject(job: number, _kind: number, list: Buffer) {
      list.writeUInt32LE(members(job).length, 4);
      members(job).forEach((pid, index) => list.writeUInt32LE(pid, 8 + 8 * index));
    },
  };
  const withProcess = (pid: number, _access: number, use: (handle: number) => unknown) =>
    table.has(pid) ? use(pid) : undefined;
  return { ACCESS: {}, windowsApi: () => api, withProcess };
});

vi.mock('./windows-processes.ts', () => ({
  takeSnapshot() {
    const entries = [...table].map(([pid, { ppid }]) => ({ pid, ppid, name: 'node.exe' }));
    state.afterSnapshot();
    return entries;
  },
  readStartTime: (pid: number) => table.get(pid)?.startedAt ?? 100,
  readCommandLine: () => undefined,
  listListeners: () => [],
}));

beforeEach(() => {
  table.clear();
  Object.assign(state, { refuses: false, afterSnapshot: () => undefined });
});

const listGroup = async () =>
  (await windows.listProcesses()).flatMap(({ pid, leader }) => (leader === 10 ? [pid] : []));

test("what a process started before it was in its job joins it, and a former pid's child does not", async () => {
  table.set(10, { ppid: 1, startedAt: 100 }).set(11, { ppid: 10, startedAt: 101 });
  table.set(12, { ppid: 11, startedAt: 102 }).set(13, { ppid: 10, startedAt: 99 });
  windows.startGroup(() => ({ pid: 10 }));
  expect(await listGroup()).toEqual([10, 11, 12]);
  await windows.signal(-10, 'SIGKILL');
  expect([[...table.keys()], windows.groupLives(10)]).toEqual([[13], false]);
});

test('the child of a process that has gone already joins the job', () => {
  table.set(11, { ppid: 10, startedAt: 101 });
  windows.startGroup(() => ({ pid: 10 }));
  expect(windows.groupLives(10)).toBe(true);
});

test('a daemon that takes over from its parent during a listing is in that listing', async () => {
  table.set(10, { ppid: 1, startedAt: 100 });
  windows.startGroup(() => ({ pid: 10 }));
  state.afterSnapshot = () => table.set(11, { ppid: 10, startedAt: 101, job: state.lastJob }).delete(10);
  expect(await listGroup()).toEqual([11]);
});

test('a process that Windows keeps out of a job does not run unwatched', () => {
  table.set(10, { ppid: 1, startedAt: 100 });
  state.refuses = true;
  expect(() => windows.startGroup(() => ({ pid: 10 }))).toThrow('its orphans could not be found');
  expect(table.size).toBe(0);
});
