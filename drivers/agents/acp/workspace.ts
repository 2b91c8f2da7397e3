// What a client does for an agent. Paths are held to one folder; a command that starts there is not confined.
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as acp from '@agentclientprotocol/sdk';
import { os } from '../../core/os/index.ts';
import type { Argv, Child } from '../../core/sandbox/child.ts';
import type { Sandbox } from '../../core/sandbox/sandbox.ts';
import { readTextIfPresent } from '../../core/json.ts';

const OUTPUT_LIMIT_BYTES = 1024 * 1024;

/** Where a path leads, also one that does not exist yet. A link to nowhere leads nowhere. */
function resolveLinks(file: string): string | undefined {
  try {
    return realpathSync.native(file);
  } catch {
    const isLink = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
    const parent = isLink || path.dirname(file) === file ? undefined : resolveLinks(path.dirname(file));
    return parent && path.join(parent, path.basename(file));
  }
}

/** The protocol asks for a program and its arguments, but some agents send a whole line, which editors give to a shell. */
function toArgv(command: string, args: string[], cwd: string): Argv {
  const isLine = args.length === 0 && /[\s|&;<>$]/.test(command) && !existsSync(path.resolve(cwd, command));
  return isLine ? os.shellCommand(command) : [command, ...args];
}

export type AgentHost = Pick<Sandbox, 'project' | 'home' | 'tmp' | 'spawn'> &
  Partial<Pick<Sandbox, 'tracer'>>;

export class Workspace implements AsyncDisposable {
  readonly #host: AgentHost;
  readonly #missingText?: string;
  readonly #terminals = new Map<string, { child: Child; limit: number }>();
  #started = 0;

  /** `missingText` is what a file that does not exist reads as. Without it, such a read is an error. */
  constructor(host: AgentHost, missingText?: string) {
    this.#host = host;
    this.#missingText = missingText;
  }

  /** Answers an agent's calls, as far as the capabilities offer them. */
  offer(app: acp.ClientApp, { fs, terminal }: acp.ClientCapabilities): void {
    if (fs?.readTextFile) app.onRequest('fs/read_text_file', ({ params }) => this.read(params));
    if (fs?.writeTextFile) app.onRequest('fs/write_text_file', ({ params }) => this.write(params));
    if (!terminal) return;
    app
      .onRequest('terminal/create', ({ params }) => this.start(params))
      .onRequest('terminal/output', ({ params }) => this.output(params.terminalId))
      .onRequest('terminal/wait_for_exit', ({ params }) => this.exit(params.terminalId))
      .onRequest('terminal/kill', ({ params }) => this.kill(params.terminalId))
      .onRequest('terminal/release', ({ params }) => this.kill(params.terminalId, true));
  }

  #inside(file: string): string {
    const real = path.isAbsolute(file) ? resolveLinks(path.resolve(file)) : undefined;
    const { project, home, tmp } = this.#host;
    if (
      real &&
      [project, home, tmp].some((root) => (real + path.sep).startsWith(realpathSync.native(root) + path.sep))
    )
      return real;
    throw acp.RequestError.invalidParams(undefined, `${file} is not an absolute path inside the sandbox`);
  }

  async read({ path: file, line, limit }: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse> {
    const text = (await readTextIfPresent(this.#inside(file))) ?? this.#missingText;
    if (text === undefined) throw acp.RequestError.resourceNotFound(file);
    const first = Math.max((line ?? 1) - 1, 0);
    return {
      content: text
        .split(/(?<=\n)/)
        .slice(first, first + (limit ?? Infinity))
        .join(''),
    };
  }

  async write({ path: file, content }: acp.WriteTextFileRequest): Promise<acp.WriteTextFileResponse> {
    const real = this.#inside(file);
    await mkdir(path.dirname(real), { recursive: true });
    await writeFile(real, content);
    return {};
  }

  async start({
    command,
    args = [],
    env = [],
    cwd,
    outputByteLimit,
  }: acp.CreateTerminalRequest): Promise<acp.CreateTerminalResponse> {
    const folder = this.#inside(cwd ?? this.#host.project);
    const child = this.#host.spawn(toArgv(command, args, folder), {
      cwd: folder,
      merged: true,
      env: Object.fromEntries(env.map(({ name, value }) => [name, value])),
    });
    // One that could not start says why.
    if (!child.running) await child.exited;
    const terminalId = `terminal-${++this.#started}`;
    this.#terminals.set(terminalId, {
      child,
      limit: Math.min(outputByteLimit ?? Infinity, OUTPUT_LIMIT_BYTES),
    });
    return { terminalId };
  }

  #terminal(id: string): { child: Child; limit: number } {
    const terminal = this.#terminals.get(id);
    if (!terminal) throw acp.RequestError.resourceNotFound(id);
    return terminal;
  }

  async exit(id: string): Promise<acp.WaitForTerminalExitResponse> {
    const { code, signal } = await this.#terminal(id).child.exited;
    return { exitCode: code, signal };
  }

  async output(id: string): Promise<acp.TerminalOutputResponse> {
    const { child, limit } = this.#terminal(id);
    const exitStatus = child.running ? undefined : await this.exit(id);
    const bytes = Buffer.from((await child.output()).stdout);
    // The cut may fall inside a character.
    const output = bytes
      .subarray(Math.max(bytes.length - limit, 0))
      .toString()
      .replace(/^\uFFFD+/, '');
    return { output, truncated: bytes.length > limit, exitStatus };
  }

  async kill(id: string, release = false): Promise<Record<string, never>> {
    await this.#terminal(id).child.kill();
    if (release) this.#terminals.delete(id);
    return {};
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const id of this.#terminals.keys()) await this.kill(id, true);
  }
}
