// cmd.exe ends a command at a line break, reads quotes and "%" twice, and takes 8,191 characters.
// So where a .cmd file only starts a program, that program is started in its place.
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import which from 'which';
import { CheckFailure, UsageError } from '../errors.ts';
import type { Argv, Place } from './types.ts';

const OWN_SHIM = /^@rem argv ([\w-]+)\r$/m;
/** As npm's cmd-shim writes it. The interpreter and its flags are those of the script's first line. */
const NPM_SCRIPT =
  /CALL :find_dp0\s+IF EXIST [^]*ELSE \(\s+SET "_prog=(.+)"[^]*"%_prog%" ([^"%]*)"%dp0%\\(.+)" %\*\s*$/;
const NPM_PROGRAM = /CALL :find_dp0\s+"%dp0%\\(.+\.exe)" +%\*\s*$/i;

export function commandLine(argv: readonly string[]): string {
  const quote = (arg: string): string => `"${arg.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
  return argv.map((arg) => (/^[\w@+:./\\-]+$/.test(arg) ? arg : quote(arg))).join(' ');
}

/** The last line is for cmd.exe, and the comment for `readShim`. */
export function writeShim(argv: readonly string[]): string {
  const encoded = Buffer.from(JSON.stringify(argv)).toString('base64url');
  return `@rem argv ${encoded}\r\n@${commandLine(argv).replaceAll('%', '%%')} %*\r\n`;
}

/** What a shim in `dir` starts. Undefined for any other batch file. */
export function readShim(text: string, dir: string): Argv | undefined {
  const resolve = (file: string): string => path.resolve(dir, ...file.split('\\'));
  const [, own] = OWN_SHIM.exec(text) ?? [];
  if (own) return JSON.parse(Buffer.from(own, 'base64url').toString()) as Argv;
  const [, program] = NPM_PROGRAM.exec(text) ?? [];
  if (program) return [resolve(program)];
  const [, interpreter, flags = '', script] = NPM_SCRIPT.exec(text) ?? [];
  if (!interpreter || !script) return undefined;
  const beside = resolve(`${interpreter}.exe`);
  return [existsSync(beside) ? beside : interpreter, ...(flags.match(/\S+/g) ?? []), resolve(script)];
}

export function skipShim(argv: Argv, { cwd, env }: Place): Argv {
  const [name, ...args] = argv;
  const searched = Object.entries(env).find(([variable]) => variable.toUpperCase() === 'PATH')?.[1];
  const given = /[/\\]/.test(name) ? path.resolve(cwd, name) : undefined;
  const file = which.sync(given ?? name, { path: searched, nothrow: true });
  // It would be handed to cmd.exe, whose complaint reads like the program's own refusal.
  if (!file && given && !existsSync(given))
    throw new CheckFailure(`Could not start ${name}: there is no such file.`);
  if (!file || !/\.(cmd|bat)$/i.test(file)) return argv;
  const program = readShim(readFileSync(file, 'utf8'), path.dirname(file));
  if (program) return [...program, ...args];
  if (!args.some((arg) => /[\r\n]/.test(arg))) return argv;
  throw new UsageError(
    `${file} is a batch file, and cmd.exe cannot pass it an argument with a line break.`,
    'Name the program that it starts, or a bin that npm has linked.',
  );
}
