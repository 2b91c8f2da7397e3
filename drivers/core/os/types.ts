export type Argv = readonly [string, ...string[]];

/** Where a program is started. */
export interface Place {
  cwd: string;
  env: Record<string, string>;
}

export interface ProcessInfo {
  pid: number;
  ppid: number;
  /** The pid that began this process's session, group or job. */
  leader?: number;
  /** In milliseconds on the clock of `Os.now`. With the pid, it identifies the process. */
  startedAt: number;
  command: string;
  /** The value of the marker variable, where the OS shows environments. */
  marker?: string;
  /** The number that `Os.tagged` gave to it or to an ancestor. */
  tag?: string;
  /** It exists, but nothing else about it could be read. The value says whose it is. */
  unreadable?: 'this user' | 'another user';
}

export const MARKER_VARIABLE = 'PLATFORM_E2E_SANDBOX';

/** How an OS shows its processes. */
export interface ProcessTable {
  /** Live processes; a zombie is not one. */
  listProcesses(): Promise<ProcessInfo[]>;
  now(): number;
  /** How far a process's `startedAt` can lie from the true time. */
  clockSlackMs: number;
  /** Whether the pid still means this process. Asked at the last moment before a signal. */
  isStill(entry: ProcessInfo): boolean;
  /** Starts `argv` with a mark that descendants inherit, whatever they do to their environment. Undefined without a way. */
  tagged(argv: readonly string[], tag: string): [string, ...string[]] | undefined;
  /** What kind of orphan this machine cannot trace, if any. */
  blindSpot(): string | undefined;
  /** The TCP ports on which each of these processes listens. */
  listeningPorts(pids: readonly number[]): Promise<Map<number, number[]>>;
  /** Pids and times can be compared only between processes that get the same answer. */
  pidSpace(): string;
}

/** All that differs between operating systems. */
export interface Os extends ProcessTable {
  /** Whether it has process groups and signals. Otherwise a job stands for a group, and ends with the process that made it. */
  hasGroups: boolean;
  /** Makes the process that `start` spawns the leader of a group. Spawn it with `detached: hasGroups`. */
  startGroup<Started extends { pid?: number }>(start: () => Started): Started;
  /** While a group has members, the OS does not hand its number to another process. */
  groupLives(leader: number): boolean;
  /** A negative pid means the group of that leader. */
  signal(pid: number, signal: NodeJS.Signals): Promise<void>;

  /** Where `npm install --global` puts executables and packages. */
  prefixLayout(prefix: string): { bin: string; modules: string };
  /** The file name under which npm links a bin. */
  binFileName(name: string): string;
  /** The text of an executable that runs `argv`, followed by its own arguments. */
  shim(argv: readonly string[]): string;
  /** The command to spawn for `argv`, so that its arguments arrive unchanged. */
  skipShim(argv: Argv, place: Place): Argv;
  /** Whether names of files and variables are the same in any case. */
  ignoresCase: boolean;
  /** A script that opens the user's shell in `cwd` with just `env`, or runs its own arguments there. */
  entrance(cwd: string, env: Record<string, string>): string;
  /** Which of a platform's installers this OS runs, and how. */
  scriptKind: 'posix' | 'windows';
  scriptCommand(file: string): [string, ...string[]];
  /** Runs a line of this OS's shell. */
  shellCommand(line: string): [string, ...string[]];
  /** A command line that can be pasted into this OS's shell. */
  commandLine(argv: readonly string[]): string;
  /** Host variables without which programs do not start. */
  systemVariables: readonly string[];
  /** Variables that point programs at another home and temp folder. */
  homeVariables(home: string, tmp: string): Record<string, string>;
  /** Where a temp root goes when the user's temp folder leaves no room for a socket's name. None without such a limit. */
  shortTempFolder?: string;
  /** Chrome, Chromium and Edge, as names on PATH or absolute paths. */
  browsers(env: NodeJS.ProcessEnv): string[];
}
