import { ACCESS, windowsApi, withProcess, type Handle } from './windows-api.ts';

const SNAP_PROCESSES = 2;
/** PROCESSENTRY32W */
const ENTRY = { size: 568, pid: 8, ppid: 32, name: 44 };
/** FILETIME counts from 1601. */
const UNIX_EPOCH_MS = 11_644_473_600_000;

export interface ProcessEntry {
  pid: number;
  /** The process that started it. That may have ended since, and its pid may be another's. */
  ppid: number;
  name: string;
}

export function takeSnapshot(): ProcessEntry[] {
  const api = windowsApi();
  const snapshot = api.CreateToolhelp32Snapshot(SNAP_PROCESSES, 0);
  const entry = Buffer.alloc(ENTRY.size);
  entry.writeUInt32LE(ENTRY.size);
  const entries: ProcessEntry[] = [];
  for (let more = api.Process32FirstW(snapshot, entry); more; more = api.Process32NextW(snapshot, entry)) {
    const [name = ''] = entry.toString('utf16le', ENTRY.name).split('\0');
    entries.push({ pid: entry.readUInt32LE(ENTRY.pid), ppid: entry.readUInt32LE(ENTRY.ppid), name });
  }
  const error = api.GetLastError();
  api.CloseHandle(snapshot);
  if (entries.length === 0) throw new Error(`Windows gave no list of processes (error ${error})`);
  return entries;
}

export function readStartTime(process: Handle): number {
  const [created, unused] = [Buffer.alloc(8), Buffer.alloc(8)];
  if (!windowsApi().GetProcessTimes(process, created, unused, unused, unused)) return Number.NaN;
  return Number(created.readBigUInt64LE() / 10_000n) - UNIX_EPOCH_MS;
}

/** Follows the fields that winternl.h declares: PebBaseAddress, ProcessParameters, CommandLine. */
export function readCommandLine(pid: number): string | undefined {
  const api = windowsApi();
  return withProcess(pid, ACCESS.query | ACCESS.readMemory, (process) => {
    // What cannot be read stays zero, and so does all that follows from it.
    const read = (address: bigint, size: number): Buffer => {
      const bytes = Buffer.alloc(size);
      api.ReadProcessMemory(process, address, bytes, size, null);
      return bytes;
    };
    const basics = Buffer.alloc(48);
    api.NtQueryInformationProcess(process, 0, basics, basics.length, null);
    const parameters = read(basics.readBigUInt64LE(8) + 0x20n, 8).readBigUInt64LE();
    const text = read(parameters + 0x70n, 16);
    return read(text.readBigUInt64LE(8), text.readUInt16LE()).toString('utf16le') || undefined;
  });
}

const LISTENERS_WITH_PID = 3;
/** MIB_TCPROW_OWNER_PID and MIB_TCP6ROW_OWNER_PID */
const TCP_ROWS = [
  { family: 2, size: 24, port: 8, pid: 20 },
  { family: 23, size: 56, port: 20, pid: 52 },
];

export function listListeners(): [pid: number, port: number][] {
  return TCP_ROWS.flatMap((row) => {
    const [table, size] = [Buffer.alloc(1024 * 1024), Buffer.alloc(4)];
    size.writeUInt32LE(table.length);
    if (windowsApi().GetExtendedTcpTable(table, size, 0, row.family, LISTENERS_WITH_PID, 0) !== 0) return [];
    return Array.from({ length: table.readUInt32LE() }, (_, index): [number, number] => {
      const at = 4 + index * row.size;
      return [table.readUInt32LE(at + row.pid), table.readUInt16BE(at + row.port)];
    });
  });
}
