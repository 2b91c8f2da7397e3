// A job object is Windows's process group. No descendant can leave it, and it ends with the process that made it.
import { Blocked } from '../errors.ts';
import { ACCESS, windowsApi, withProcess, type Handle } from './windows-api.ts';
import { readStartTime, takeSnapshot } from './windows-processes.ts';

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION */
const LIMITS = { kind: 9, size: 144, flags: 16 };
/** JOBOBJECT_BASIC_PROCESS_ID_LIST */
const MEMBERS = { kind: 3, size: 64 * 1024, count: 4, pids: 8 };
const KILL_ON_CLOSE = 0x2000;
const STILL_ACTIVE = 259;
const TO_ASSIGN = ACCESS.setQuota | ACCESS.terminate | ACCESS.query;

/** By the pid of the leader. While its handle is open, Windows gives that pid to no other process. */
const jobs = new Map<number, { job: Handle; leader: Handle }>();

/** Those of its nested jobs too. */
function listMembers(job: Handle): number[] {
  const list = Buffer.alloc(MEMBERS.size);
  windowsApi().QueryInformationJobObject(job, MEMBERS.kind, list, list.length, null);
  const length = list.readUInt32LE(MEMBERS.count);
  return Array.from({ length }, (_, index) => list.readUInt32LE(MEMBERS.pids + 8 * index));
}

function isRunning(process: Handle): boolean {
  const code = Buffer.alloc(4);
  windowsApi().GetExitCodeProcess(process, code);
  return code.readUInt32LE() === STILL_ACTIVE;
}

/** Node cannot start a process suspended, so this fetches what it has started before it was in the job. */
function assignChildren(job: Handle, parent: number, since: number): void {
  for (const { pid } of takeSnapshot().filter(({ ppid }) => ppid === parent)) {
    withProcess(pid, TO_ASSIGN, (process) => {
      const startedAt = readStartTime(process);
      // An older one is the child of an earlier holder of that pid.
      if (!(startedAt >= since) || listMembers(job).includes(pid)) return;
      windowsApi().AssignProcessToJobObject(job, process);
      assignChildren(job, pid, startedAt);
    });
  }
}

export function startInJob<Started extends { pid?: number }>(start: () => Started): Started {
  const api = windowsApi();
  const started = start();
  const { pid } = started;
  if (pid === undefined) return started;
  const [job, leader] = [api.CreateJobObjectW(null, null), api.OpenProcess(TO_ASSIGN, 0, pid)];
  const error = api.AssignProcessToJobObject(job, leader) ? undefined : api.GetLastError();
  jobs.set(pid, { job, leader });
  if (error !== undefined && isRunning(leader)) {
    api.TerminateProcess(leader, 1);
    throw new Blocked(
      `Windows would not put a process into a job object (error ${error}), so its orphans could not be found.`,
      'Run this outside the program that holds it in a restricted job.',
    );
  }
  const limits = Buffer.alloc(LIMITS.size);
  limits.writeUInt32LE(KILL_ON_CLOSE, LIMITS.flags);
  api.SetInformationJobObject(job, LIMITS.kind, limits, LIMITS.size);
  assignChildren(job, pid, readStartTime(leader));
  return started;
}

/** An empty job is closed, which frees its leader's pid. */
export function jobLives(pid: number): boolean {
  const { job, leader } = jobs.get(pid) ?? {};
  if (job === undefined || leader === undefined) return false;
  if (listMembers(job).length > 0) return true;
  jobs.delete(pid);
  for (const handle of [job, leader]) windowsApi().CloseHandle(handle);
  return false;
}

/** The leader of each process that is in one of this process's jobs. */
export function mapLeaders(): Map<number, number> {
  return new Map(
    [...jobs].flatMap(([leader, { job }]) => listMembers(job).map((pid) => [pid, leader] as const)),
  );
}

/** False when this process has made no job for that leader. */
export function endJob(pid: number): boolean {
  const job = jobs.get(pid)?.job;
  return job !== undefined && windowsApi().TerminateJobObject(job, 1) !== 0;
}
