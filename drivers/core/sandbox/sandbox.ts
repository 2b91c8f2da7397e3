import { randomBytes } from 'node:crypto';
import { mkdir, mkdtemp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import picomatch from 'picomatch';
import { silentTracer, type Tracer } from '../tracer.ts';
import { os } from '../os/index.ts';
import { literalGlob } from '../text.ts';
import { Child, type Argv } from './child.ts';
import { finish, stepTitle, type CommandResult } from './command.ts';
import { buildEnv, mergeEnv, type Env } from './env.ts';
import type { TempRoot } from './temp-root.ts';
import { hasCode } from '../errors.ts';
import { listTree, unlockTree } from '../files.ts';

export interface SandboxOptions {
  /** The npm prefix. The default is an empty one inside the sandbox. */
  prefix?: string;
  env?: Env;
  /** Globs, from the sandbox root, of the files that may be left. */
  allow?: readonly string[];
  tracer?: Tracer;
}

export interface SpawnOptions {
  cwd?: string;
  env?: Env;
  piped?: boolean;
  merged?: boolean;
  secrets?: readonly string[];
}

export interface ExecOptions extends SpawnOptions {
  timeoutMs: number;
  /** Kills the command. */
  signal?: AbortSignal;
  onEnd?: (result: CommandResult) => void;
}

/** A throw-away machine for the platform: its own HOME, TMPDIR, project folder, npm set-up and environment. */
export class Sandbox {
  readonly tempRoot: TempRoot;
  readonly root: string;
  readonly home: string;
  readonly tmp: string;
  /** The cwd of the platform's commands. */
  readonly project: string;
  /** The framework's own files. */
  readonly scratch: string;
  readonly prefix: string;
  readonly env: Env;
  /** The part of `env` that the config gave. */
  readonly ownEnv: Env;
  readonly tracer: Tracer;
  /** Stage 6 asks each of these whether it still answers. */
  readonly services: { name: string; answers(): Promise<boolean> }[] = [];
  #allowed: string[];

  constructor(tempRoot: TempRoot, root: string, options: SandboxOptions = {}) {
    this.tempRoot = tempRoot;
    this.root = root;
    this.home = path.join(root, 'home');
    this.tmp = path.join(root, 'tmp');
    this.project = path.join(root, 'project');
    this.scratch = path.join(root, 'scratch');
    this.prefix = options.prefix ?? path.join(root, 'prefix');
    this.tracer = options.tracer ?? silentTracer;
    this.#allowed = [...(options.allow ?? [])];
    this.ownEnv = options.env ?? {};
    this.env = mergeEnv(buildEnv(this, process.env), this.ownEnv);
  }

  static async create(tempRoot: TempRoot, options: SandboxOptions = {}): Promise<Sandbox> {
    const sandbox = new Sandbox(tempRoot, await mkdtemp(path.join(tempRoot.root, 's')), options);
    await Promise.all([sandbox.home, sandbox.tmp, sandbox.project, sandbox.scratch].map((dir) => mkdir(dir)));
    return sandbox;
  }

  /** The same folders and declared files, for the commands of another install. */
  withPrefix(prefix: string, tracer: Tracer): Sandbox {
    const twin = new Sandbox(this.tempRoot, this.root, { prefix, env: this.ownEnv, tracer });
    twin.#allowed = this.#allowed;
    return twin;
  }

  /** Declares files that a test expects to be left, as globs from the sandbox root: `project/out/**`. */
  allow(...globs: string[]): void {
    this.#allowed.push(...globs);
  }

  allows(file: string): boolean {
    return picomatch.isMatch(file, this.#allowed, { dot: true, nocase: os.ignoresCase });
  }

  /** Puts a file into the project, as its user would. */
  async writeProjectFile(file: string, content: string): Promise<string> {
    const target = path.join(this.project, file);
    await mkdir(path.dirname(target), { recursive: true });
    await writeFile(target, content);
    this.allow(literalGlob(`project/${file}`));
    return target;
  }

  /** A fresh path for a file of the framework. */
  scratchPath(name: string): string {
    return path.join(this.scratch, `${randomBytes(4).toString('hex')}-${name}`);
  }

  /** Writes an executable `name` that runs `argv`. In `env`, it comes first on PATH. */
  async shim(name: string, argv: Argv): Promise<{ file: string; env: Env }> {
    const dir = this.scratchPath('bin');
    const file = path.join(dir, os.binFileName(name));
    await mkdir(dir);
    await writeFile(file, os.shim(argv), { mode: 0o755 });
    return { file, env: { PATH: [dir, this.env.PATH].join(path.delimiter) } };
  }

  spawn(argv: Argv, { cwd = this.project, env, piped, merged, secrets }: SpawnOptions = {}): Child {
    const { root: owner, tempRoot } = this;
    const log = this.scratchPath('log');
    return new Child({
      argv,
      cwd,
      env: mergeEnv(this.env, env),
      owner,
      tempRoot,
      log,
      piped,
      merged,
      secrets,
    });
  }

  /** Runs a command to its end, as a report step. */
  exec(argv: Argv, options: ExecOptions): Promise<CommandResult> {
    const name = [path.basename(argv[0]), ...argv.slice(1, 2)].join(' ');
    return this.tracer.step(stepTitle(argv), async (attach) => {
      options.signal?.throwIfAborted();
      const child = this.spawn(argv, options);
      options.signal?.addEventListener('abort', () => void child.kill());
      const result = await finish(child, name, options.timeoutMs, attach);
      options.onEnd?.(result);
      return result;
    });
  }
}

const OWN_FOLDERS = ['home', 'tmp', 'project'];
const isUnjudged = (dir: string): boolean => dir === 'scratch' || dir === 'prefix';

/** What lies in a sandbox outside the declared layout. An empty folder counts. */
export async function strayFiles(sandbox: Sandbox): Promise<string[]> {
  const entries = await listTree(sandbox.root, isUnjudged).catch(async (error: unknown) => {
    if (!hasCode(error, 'EACCES')) throw error;
    await unlockTree(sandbox.root);
    return listTree(sandbox.root, isUnjudged);
  });
  return entries
    .filter((entry) => !(entry.kind === 'empty-dir' && OWN_FOLDERS.includes(entry.path)))
    .map((entry) => entry.path)
    .filter((file) => !sandbox.allows(file));
}
