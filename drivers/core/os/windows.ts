import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import treeKill from 'tree-kill';
import { z } from 'zod';
import { listed, portsByPid } from './listed.ts';
import type { Os, ProcessInfo } from './types.ts';

// ps-list has no start time on Windows, and a pid without one identifies nothing.
const QUERY = [
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8;',
  'ConvertTo-Json -Compress @(Get-CimInstance Win32_Process | Where-Object CreationDate |',
  "Select-Object ProcessId, ParentProcessId, Name, CommandLine, @{n='Started';",
  'e={([DateTimeOffset]$_.CreationDate).ToUnixTimeMilliseconds()}})',
].join(' ');

const rowsSchema = z.array(
  z.object({
    ProcessId: z.number(),
    ParentProcessId: z.number(),
    Name: z.string(),
    CommandLine: z.string().nullable(),
    Started: z.number(),
  }),
);

export function parseProcesses(json: string): ProcessInfo[] {
  return rowsSchema.parse(JSON.parse(json.trim())).map((row) => ({
    pid: row.ProcessId,
    ppid: row.ParentProcessId,
    startedAt: row.Started,
    command: row.CommandLine ?? row.Name,
  }));
}

/** Reads `netstat -ano`. The word for "listening" is translated, but such a socket's remote port is always 0. */
export function parseNetstat(output: string): Map<number, number[]> {
  const rows = output.matchAll(/^\s*TCP\s+\S+:(\d+)\s+\S+:0\s+.*?(\d+)\s*$/gm);
  return portsByPid([...rows].map(([, port, pid]) => [Number(pid), Number(port)]));
}

function commandLine(argv: readonly string[]): string {
  const quote = (arg: string): string => `"${arg.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
  return argv.map((arg) => (/^[\w@+:./\\-]+$/.test(arg) ? arg : quote(arg))).join(' ');
}

export const windows: Os = {
  ...listed,
  async listProcesses() {
    const { stdout } = await promisify(execFile)(
      'powershell.exe',
      ['-NoProfile', '-NonInteractive', '-Command', QUERY],
      {
        maxBuffer: 256 * 1024 * 1024,
        windowsHide: true,
      },
    );
    return parseProcesses(stdout);
  },
  listeningPorts: async () =>
    parseNetstat(
      (await promisify(execFile)('netstat.exe', ['-ano'], { maxBuffer: 64 * 1024 * 1024, windowsHide: true }))
        .stdout,
    ),
  blindSpot: () =>
    'On Windows, an orphan whose parent was short-lived is seen only if it holds a file in the sandbox.',
  clockSlackMs: 50,
  hasGroups: false,
  // A bin is a .cmd shim with the program as its child, so only the whole tree can be ended.
  signal: (pid) => new Promise((resolve) => treeKill(pid, () => resolve())),
  prefixLayout: (prefix) => ({ bin: prefix, modules: path.win32.join(prefix, 'node_modules') }),
  binFileName: (name) => `${name}.cmd`,
  shim: (argv) => `@${commandLine(argv).replaceAll('%', '%%')} %*\r\n`,
  entrance: (cwd, env) =>
    [
      '@echo off',
      'setlocal',
      `for /f "delims==" %%v in ('set') do set "%%v="`,
      ...[...Object.entries(env).map(([name, value]) => `set "${name}=${value}"`), `cd /d "${cwd}"`].map(
        (line) => line.replaceAll('%', '%%'),
      ),
      'if "%~1"=="" goto shell',
      'call %*',
      'exit /b',
      ':shell',
      '"%ComSpec%"\r\n',
    ].join('\r\n'),
  shellCommand: (line) => ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', line],
  scriptKind: 'windows',
  scriptCommand: (file) => [
    'powershell.exe',
    '-NoProfile',
    '-NonInteractive',
    '-ExecutionPolicy',
    'Bypass',
    '-File',
    file,
  ],
  commandLine,
  systemVariables: [
    'SystemRoot',
    'SystemDrive',
    'windir',
    'ComSpec',
    'PATHEXT',
    'ProgramData',
    'ProgramFiles',
    'ProgramFiles(x86)',
    'PROCESSOR_ARCHITECTURE',
    'NUMBER_OF_PROCESSORS',
  ],
  homeVariables: (home, tmp) => ({
    HOME: home,
    USERPROFILE: home,
    APPDATA: path.win32.join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: path.win32.join(home, 'AppData', 'Local'),
    TEMP: tmp,
    TMP: tmp,
    TMPDIR: tmp,
  }),
  browsers: (env) =>
    [
      'Google\\Chrome\\Application\\chrome.exe',
      'Chromium\\Application\\chrome.exe',
      'Microsoft\\Edge\\Application\\msedge.exe',
    ].flatMap((file) =>
      [env.ProgramFiles, env['ProgramFiles(x86)'], env.LOCALAPPDATA].flatMap((dir) =>
        dir ? [path.win32.join(dir, file)] : [],
      ),
    ),
};
