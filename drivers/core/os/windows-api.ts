// The calls of the Win32 API that Node lacks. Structures are buffers, laid out as on 64-bit Windows.
import { createRequire } from 'node:module';
import type koffi from 'koffi';
import { Blocked, errorMessage } from '../errors.ts';

/** Zero when the call that gives it has failed. */
export type Handle = number;

export interface WindowsApi {
  GetLastError(): number;
  CloseHandle(handle: Handle): number;
  OpenProcess(access: number, inherit: 0, pid: number): Handle;
  TerminateProcess(process: Handle, code: number): number;
  GetExitCodeProcess(process: Handle, code: Buffer): number;
  GetProcessTimes(process: Handle, created: Buffer, ended: Buffer, kernel: Buffer, user: Buffer): number;
  ReadProcessMemory(process: Handle, address: bigint, into: Buffer, size: number, read: null): number;
  CreateToolhelp32Snapshot(what: number, pid: 0): Handle;
  Process32FirstW(snapshot: Handle, entry: Buffer): number;
  Process32NextW(snapshot: Handle, entry: Buffer): number;
  CreateJobObjectW(security: null, name: null): Handle;
  SetInformationJobObject(job: Handle, kind: number, info: Buffer, size: number): number;
  QueryInformationJobObject(job: Handle, kind: number, info: Buffer, size: number, got: null): number;
  AssignProcessToJobObject(job: Handle, process: Handle): number;
  TerminateJobObject(job: Handle, code: number): number;
  NtQueryInformationProcess(process: Handle, kind: number, info: Buffer, size: number, got: null): number;
  GetExtendedTcpTable(table: Buffer, size: Buffer, sort: 0, family: number, kind: number, zero: 0): number;
}

const PROTOTYPES = {
  'kernel32.dll': [
    'uint GetLastError()',
    'int CloseHandle(intptr_t)',
    'intptr_t OpenProcess(uint, int, uint)',
    'int TerminateProcess(intptr_t, uint)',
    'int GetExitCodeProcess(intptr_t, void *)',
    'int GetProcessTimes(intptr_t, void *, void *, void *, void *)',
    'int ReadProcessMemory(intptr_t, uintptr_t, void *, size_t, void *)',
    'intptr_t CreateToolhelp32Snapshot(uint, uint)',
    'int Process32FirstW(intptr_t, void *)',
    'int Process32NextW(intptr_t, void *)',
    'intptr_t CreateJobObjectW(void *, void *)',
    'int SetInformationJobObject(intptr_t, int, void *, uint)',
    'int QueryInformationJobObject(intptr_t, int, void *, uint, void *)',
    'int AssignProcessToJobObject(intptr_t, intptr_t)',
    'int TerminateJobObject(intptr_t, uint)',
  ],
  'ntdll.dll': ['int NtQueryInformationProcess(intptr_t, int, void *, uint, void *)'],
  'iphlpapi.dll': ['uint GetExtendedTcpTable(void *, void *, int, uint, int, uint)'],
};

function bind(): WindowsApi {
  if (process.arch === 'ia32')
    throw new Blocked('This Node is 32-bit, and cannot watch 64-bit processes.', 'Install a 64-bit Node.');
  try {
    const { load } = createRequire(import.meta.url)('koffi') as typeof koffi;
    const functions = Object.entries(PROTOTYPES).flatMap(([name, prototypes]) => {
      const library = load(name);
      return prototypes.map((prototype) => [/(\w+)\(/.exec(prototype)?.[1], library.func(prototype)]);
    });
    return Object.fromEntries(functions) as WindowsApi;
  } catch (error) {
    throw new Blocked(
      `The package koffi, through which processes are watched on Windows, does not load: ${errorMessage(error)}`,
      'Install platform-e2e again on this machine, with its optional dependencies.',
    );
  }
}

let bound: WindowsApi | undefined;

/** Loaded at the first use, so no other OS ever loads native code. */
export function windowsApi(): WindowsApi {
  return (bound ??= bind());
}

export const ACCESS = { terminate: 0x1, readMemory: 0x10, setQuota: 0x100, query: 0x1000 };

/** Undefined when the process has gone, or is not this user's to open. */
export function withProcess<T>(pid: number, access: number, use: (process: Handle) => T): T | undefined {
  const handle = windowsApi().OpenProcess(access, 0, pid);
  if (!handle) return undefined;
  try {
    return use(handle);
  } finally {
    windowsApi().CloseHandle(handle);
  }
}
