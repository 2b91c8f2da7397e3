import path from 'node:path';
import treeKill from 'tree-kill';
import { listed, portsByPid } from './listed.ts';
import type { Os, ProcessInfo } from './types.ts';
import { ACCESS, windowsApi, withProcess } from './windows-api.ts';
import { endJob, jobLives, mapLeaders, startInJob } from './windows-jobs.ts';
import { listListeners, readCommandLine, readStartTime, takeSnapshot } from './windows-processes.ts';
import { commandLine, skipShim, writeShim } from './windows-shims.ts';

function listProcesses(): ProcessInfo[] {
  const entries = takeSnapshot();
  const leaders = mapLeaders();
  // A daemon may have been started, and its parent have gone, since the snapshot.
  for (const pid of leaders.keys())
    if (!entries.some((entry) => entry.pid === pid)) entries.push({ pid, ppid: 0, name: '' });
  // Windows starts a conhost.exe for a program that needs a console, and ends it after that program.
  const programs = entries.filter(({ name }) => name.toLowerCase() !== 'conhost.exe');
  return programs.flatMap(({ pid, ppid, name }) => {
    const startedAt = withProcess(pid, ACCESS.query, readStartTime);
    if (startedAt === undefined) return [];
    return {
      pid,
      ppid,
      startedAt,
      leader: leaders.get(pid),
      // On demand, so that the memory of a stranger is never read.
      get command() {
        return readCommandLine(pid) ?? name;
      },
    };
  });
}

export const windows: Os = {
  ...listed,
  listProcesses: () => Promise.resolve().then(listProcesses),
  isStill: ({ pid, startedAt }) => withProcess(pid, ACCESS.query, readStartTime) === startedAt,
  listeningPorts: () => Promise.resolve().then(listListeners).then(portsByPid),
  blindSpot: () => undefined,
  clockSlackMs: 50,
  hasGroups: false,
  startGroup: startInJob,
  groupLives: jobLives,
  async signal(pid) {
    if (pid > 0) withProcess(pid, ACCESS.terminate, (process) => windowsApi().TerminateProcess(process, 1));
    // What was started without a job of its own has only its tree.
    else if (!endJob(-pid)) await new Promise((resolve) => treeKill(-pid, resolve));
  },
  skipShim,
  ignoresCase: true,
  prefixLayout: (prefix) => ({ bin: prefix, modules: path.win32.join(prefix, 'node_modules') }),
  binFileName: (name) => `${name}.cmd`,
  shim: writeShim,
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
