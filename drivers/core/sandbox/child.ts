import type { ChildProcess } from 'node:child_process';
import { closeSync, existsSync, openSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { execa, type Options, type ResultPromise } from 'execa';
import which from 'which';
import { os, type Argv } from '../os/index.ts';
import { CheckFailure, errorMessage, ProblemError } from '../errors.ts';
import { decodeText } from '../json.ts';
import { inTime, pollUntil, within } from '../poll.ts';
import { redact } from '../redact.ts';
import type { Env } from './env.ts';
import { noteSpawn, ownerTag, type Spawn, type TempRoot } from './temp-root.ts';

const OUTPUT_LIMIT_BYTES = 16 * 1024 * 1024;

export type { Argv };

export interface Exit {
  code: number | null;
  signal: string | null;
}

export interface ChildPlan {
  argv: Argv;
  cwd: string;
  env: Env;
  owner: string;
  tempRoot: TempRoot;
  /** Output goes to `<log>.out` and `<log>.err`. */
  log: string;
  /** Give it pipes for stdin and stdout, to talk to it. */
  piped?: boolean;
  /** Its stderr goes into its stdout, so that the two keep their order. */
  merged?: boolean;
  /** Give it this process's stdin and stderr, and this descriptor as its stdout. */
  attachedTo?: 1 | 2;
  /** Values in its environment that its output must not show. */
  secrets?: readonly string[];
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with ${code ?? 'no code'}`;
}

/** A program that is not there is left as it is, so that the OS's own error names it. */
function withTag({ argv, cwd, env, tempRoot, owner }: ChildPlan): Argv {
  const tagged = os.tagged(argv, ownerTag(tempRoot, owner));
  const program = argv[0].includes('/') ? path.resolve(cwd, argv[0]) : argv[0];
  return tagged && which.sync(program, { path: env.PATH, nothrow: true }) ? tagged : argv;
}

function start(plan: ChildPlan): ResultPromise {
  const { argv, cwd, env, log, piped, merged, attachedTo } = plan;
  const [file, ...args] = os.skipShim(withTag(plan), plan);
  // Files, not pipes: a grandchild that inherits a pipe would hold up the exit.
  const [out, err] = [openSync(`${log}.out`, 'w'), openSync(`${log}.err`, 'w')];
  const stdio = (
    attachedTo ? [0, attachedTo, 2] : piped ? ['pipe', 'pipe', err] : ['ignore', out, merged ? out : err]
  ) as Options['stdio'];
  const options: Options = {
    cwd,
    env,
    stdio,
    extendEnv: false,
    detached: os.hasGroups,
    buffer: false,
    reject: false,
  };
  try {
    return os.startGroup(() => execa(file, args, options));
  } catch (error) {
    throw error instanceof ProblemError
      ? error
      : new CheckFailure(`Could not start ${argv[0]}: ${errorMessage(error)}`);
  } finally {
    closeSync(out);
    closeSync(err);
  }
}

/** A started process. It leads its own group, and the spawn log knows it. */
export class Child {
  readonly commandLine: string;
  readonly exited: Promise<Exit>;
  readonly #process: ChildProcess;
  readonly #log: string;
  readonly #secrets: readonly string[];

  constructor(plan: ChildPlan) {
    const { argv, owner, tempRoot, log, secrets = [] } = plan;
    const { spawnLog } = tempRoot;
    if (existsSync(tempRoot.closed))
      throw new CheckFailure(`${argv[0]} was not started: the run is being torn down.`);
    this.commandLine = os.commandLine(argv);
    this.#log = log;
    this.#secrets = secrets;
    const from = os.now();
    const started = start(plan);
    this.#process = started;
    const { pid } = started;
    if (pid === undefined) {
      this.exited = started.then((result) => {
        throw new CheckFailure(`Could not start ${argv[0]}: ${result.originalMessage ?? 'unknown error'}.`);
      });
      this.exited.catch(() => undefined);
      return;
    }
    const spawn: Spawn = { owner, pid, from, to: os.now() };
    noteSpawn(spawnLog, spawn);
    this.exited = new Promise((resolve) => {
      this.#process.once('exit', (code, signal) => {
        if (!os.groupLives(pid) && existsSync(spawnLog))
          noteSpawn(spawnLog, { ...spawn, releasedAt: os.now() });
        resolve({ code, signal });
      });
    });
  }

  get pid(): number | undefined {
    return this.#process.pid;
  }

  get running(): boolean {
    const { pid, exitCode, signalCode } = this.#process;
    return pid !== undefined && exitCode === null && signalCode === null;
  }

  get pipes(): { stdin: Writable; stdout: Readable } {
    const { stdin, stdout } = this.#process;
    if (!stdin || !stdout) throw new Error(`${this.commandLine} was not started with pipes.`);
    return { stdin, stdout };
  }

  exitsWithin(timeoutMs: number): Promise<boolean> {
    return inTime(within({ reason: `${this.commandLine} to exit`, timeoutMs }, this.exited));
  }

  /** Stops it with its whole group, as a supervisor does: SIGTERM, and SIGKILL for what outlasts the time. */
  async stopGroup(timeoutMs: number): Promise<void> {
    const { pid } = this.#process;
    if (!this.running || pid === undefined) return;
    const wait = { reason: `the group of ${this.commandLine} to exit`, timeoutMs };
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await os.signal(-pid, signal);
      if (await inTime(pollUntil(wait, () => !this.running && !os.groupLives(pid)))) return;
    }
  }

  /** Until its exit is seen the pid cannot have been reused. A terminal would signal the whole group. */
  async signal(signal: NodeJS.Signals, whom: 'process' | 'group' = 'process'): Promise<void> {
    const { pid } = this.#process;
    if (!this.running || pid === undefined) return;
    if (os.hasGroups) await os.signal(whom === 'group' ? -pid : pid, signal);
    // Windows cannot ask a program to stop. Ctrl-C has reached it already, through the console that it shares with us.
    else if (signal !== 'SIGINT') await os.signal(-pid, 'SIGKILL');
  }

  /** Ends this process with its whole group. */
  async kill(): Promise<void> {
    const { pid } = this.#process;
    if (!this.running || pid === undefined) return;
    await os.signal(-pid, 'SIGKILL');
    await this.exited;
  }

  async output(): Promise<{ stdout: string; stderr: string }> {
    const read = async (file: string): Promise<string> => {
      const raw = await readEnd(file);
      const text = redact(raw, this.#secrets);
      // On disk too, since a sandbox may be kept.
      if (text !== raw && !this.running) await writeFile(file, text);
      return text;
    };
    return { stdout: await read(`${this.#log}.out`), stderr: await read(`${this.#log}.err`) };
  }
}

async function readEnd(file: string): Promise<string> {
  const handle = await open(file);
  try {
    const { size } = await handle.stat();
    const buffer = Buffer.alloc(Math.min(size, OUTPUT_LIMIT_BYTES));
    await handle.read(buffer, 0, buffer.length, size - buffer.length);
    return decodeText(buffer);
  } finally {
    await handle.close();
  }
}
