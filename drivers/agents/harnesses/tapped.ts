// What the two taps share: a real harness as a child, with its credentials, which they keep out of all that they pass on.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { execa } from 'execa';
import { os } from '../../core/os/index.ts';
import { conceal, redact } from '../../core/redact.ts';
import type { Exit } from '../../core/sandbox/child.ts';
import type { LaunchFile } from './launch.ts';
import { collectLogin, lendLogin } from './login.ts';

/** Some harnesses ignore the end of their input. That is no fault of the platform. */
export const STOP_MS = 2500;

export interface Tapped {
  signs: LaunchFile['signs'];
  /** Null on a terminal, where the harness has the tap's own. */
  pipes: { stdin: Writable; stdout: Readable; stderr: Readable } | null;
  exited: Promise<Exit>;
  kill: () => Promise<void>;
  /** Redacts a line of its output, also of a token that it got a moment ago. */
  hide: (line: string) => string;
}

export function writeLine(stream: NodeJS.WritableStream, line: string): Promise<unknown> {
  return new Promise((resolve) => stream.write(`${line}\n`, resolve));
}

/** With `launcher`, the harness gets that one's arguments and, beneath the preset's, its environment. */
export function startTapped(launchFile: string, launcher?: { args: string[]; onTerminal: boolean }): Tapped {
  const { argv, env, searched, secrets, signs, login } = JSON.parse(
    readFileSync(launchFile, 'utf8'),
  ) as LaunchFile;
  conceal(secrets);
  if (login) lendLogin(login.loan, login.stored);
  const collect = (): void => login && collectLogin(login.loan);

  const grouped = os.hasGroups && !launcher?.onTerminal;
  const PATH = [...searched, (launcher ? process.env.PATH : env.PATH) ?? ''].join(path.delimiter);
  const place = { cwd: process.cwd(), env: { ...env, PATH } };
  const [file, ...args] = os.skipShim(launcher ? [argv[0], ...launcher.args] : argv, place);
  const harness = execa(file, args, {
    env: place.env,
    extendEnv: launcher !== undefined,
    stdio: launcher?.onTerminal ? 'inherit' : 'pipe',
    detached: grouped,
    buffer: false,
    reject: false,
  });
  const exited = new Promise<Exit>((resolve) => {
    harness
      .once('exit', (code, signal) => resolve({ code, signal }))
      .once('error', () => resolve({ code: null, signal: null }));
  });
  const { pid, stdin, stdout, stderr } = harness;
  let killing: Promise<void> | undefined;
  /** With its group: an adapter runs the harness proper as a child. Only once, since the number may be reused later. */
  const kill = (): Promise<void> =>
    (killing ??=
      pid === undefined ? Promise.resolve() : os.signal(launcher?.onTerminal ? pid : -pid, 'SIGKILL')).then(
      collect,
    );
  if (grouped) void exited.then(kill);
  process.on('SIGTERM', () => void kill()).on('exit', collect);
  for (const stream of [stdin, process.stdout, process.stderr]) stream?.on('error', () => undefined);
  return {
    signs,
    pipes: stdin && stdout && stderr && { stdin, stdout, stderr },
    exited,
    kill,
    hide: (line) => (collect(), redact(line)),
  };
}
