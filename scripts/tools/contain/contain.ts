import { constants } from 'node:os';
import path from 'node:path';
import which from 'which';
import { os } from '../../../drivers/core/os/index.ts';
import { Child, describeExit, type Argv, type Exit } from '../../../drivers/core/sandbox/child.ts';
import { mergeEnv, pickEnv, redirections } from '../../../drivers/core/sandbox/env.ts';
import { Sandbox } from '../../../drivers/core/sandbox/sandbox.ts';
import { errorMessage, UsageError } from '../../../drivers/core/errors.ts';
import { changesBetween, snapshotTree, type Snapshot } from '../../../drivers/core/files.ts';
import { count } from '../../../drivers/core/text.ts';
import { openTempRoot } from '../../../drivers/teardown/guarded-root.ts';
import { describeSurvivor } from '../../../drivers/core/sandbox/sweep.ts';
import { clearSandbox, type Leftovers } from '../../../drivers/teardown/teardown.ts';
import { EXIT_CODES } from '../../exit-codes.ts';
import { Interrupt, WIND_DOWN_MS } from '../../interrupt.ts';
import { printJson, Terminal } from '../../report/terminal.ts';

const STOP_MS = 2000;
/** npx exports these as paths in the real HOME. */
const INTO_REAL_HOME = /^npm_config_(cache|userconfig|init_module)$/i;

export interface ContainFlags {
  allow?: string[];
  grace: number;
  judgeCwd?: boolean;
  json?: boolean;
}

/** A glob may start at the sandbox ("home/.cache/**"), at HOME or TMPDIR by name, or inside any judged folder (".cache/**"). */
function sandboxGlobs(glob: string): string[] {
  const rooted = glob
    .replace(/^(~|\$HOME)\//, 'home/')
    .replace(/^\$TMPDIR\//, 'tmp/')
    .replace(/^\.\//, '');
  if (path.isAbsolute(rooted) || rooted.startsWith('!'))
    throw new UsageError(
      `--allow: "${glob}" is not a path inside the sandbox.`,
      'Write it from HOME or TMPDIR, in quotes: ".cache/**".',
    );
  return [rooted, `{home,tmp,cwd}/${rooted}`];
}

/** Notes the state of the current folder. The function that it returns lists what has changed there since. */
async function watchCwd(sandbox: Sandbox): Promise<() => Promise<string[]>> {
  const cwd = process.cwd();
  const snapshot = (): Promise<Snapshot> =>
    snapshotTree(cwd, (dir) => path.join(cwd, dir) === sandbox.tempRoot.root).catch((error: unknown) => {
      throw new UsageError(`--judge-cwd: the current folder cannot be read (${errorMessage(error)}).`);
    });
  const before = await snapshot();
  return async () =>
    changesBetween(before, await snapshot())
      .filter(({ file }) => !sandbox.allows(`cwd/${file}`))
      .map(({ file, change }) => `cwd/${file} (${change})`);
}

function printLeftovers(
  terminal: Terminal,
  { processes, files, doubts, kept }: Leftovers,
  ending: string,
): void {
  const left = [
    ...(processes.length ? [count(processes.length, 'process', 'processes')] : []),
    ...(files.length ? [count(files.length, 'file')] : []),
  ];
  terminal.line(
    ['red', 'FAILED'],
    ` The command ${ending}, and ${left.length ? `left ${left.join(' and ')}` : 'may have left a process'}:`,
  );
  for (const survivor of processes) terminal.line(`  process  ${describeSurvivor(survivor)}`);
  for (const file of files) terminal.line(`  file     ${file}`);
  for (const doubt of doubts) terminal.line(`  unknown  ${doubt}`);
  const gone = files.some((file) => file.startsWith('cwd/'))
    ? 'The current folder is as the command left it, and the rest is gone now.'
    : 'All of it is gone now.';
  if (kept) terminal.line(`The sandbox is kept: ${kept}`);
  else terminal.line(['dim', `${gone}${files.length ? ' Declare expected files with --allow GLOB.' : ''}`]);
}

function toShellStatus({ code, signal }: Exit): number {
  return code ?? 128 + constants.signals[signal as NodeJS.Signals];
}

/** `platform-e2e contain`. Returns the exit code. */
export async function runContained(argv: Argv, flags: ContainFlags): Promise<number> {
  const allow = (flags.allow ?? []).flatMap(sandboxGlobs);
  if (!which.sync(argv[0], { nothrow: true })) {
    const fix = /\s/.test(argv[0])
      ? "No shell is involved. For a shell's syntax, write: -- sh -c '...'"
      : undefined;
    throw new UsageError(`The command "${argv[0]}" was not found, or is not executable.`, fix);
  }
  using interrupt = new Interrupt();
  await using tempRoot = await openTempRoot();
  const sandbox = await Sandbox.create(tempRoot, { allow });
  const listCwdChanges = flags.judgeCwd ? await watchCwd(sandbox) : undefined;
  // The user's own command, so it keeps the user's environment.
  const inherited = pickEnv(
    process.env,
    Object.keys(process.env).filter((name) => !INTO_REAL_HOME.test(name)),
  );
  const child = new Child({
    argv,
    cwd: process.cwd(),
    env: mergeEnv(inherited, redirections(sandbox)),
    owner: sandbox.root,
    tempRoot,
    log: sandbox.scratchPath('log'),
    attachedTo: flags.json ? 2 : 1,
  });
  await Promise.race([child.exited, interrupt.happened]);
  if (interrupt.signal) {
    await child.signal(interrupt.signal, 'group');
    await child.exitsWithin(WIND_DOWN_MS);
    await child.kill();
  }
  const exit = await child.exited;
  const left = await clearSandbox(sandbox, { stopMs: STOP_MS, settleMs: interrupt.signal ? 0 : flags.grace });
  left.files.push(...((await listCwdChanges?.()) ?? []));
  const clean = left.processes.length + left.files.length + left.doubts.length === 0;
  const exitCode = interrupt.exitCode ?? (clean ? toShellStatus(exit) : EXIT_CODES.failed);

  const blindSpot = os.blindSpot();
  if (!clean) printLeftovers(new Terminal(process.stderr), left, describeExit(exit));
  else if (blindSpot) new Terminal(process.stderr).line(['dim', `Nothing was seen to be left. ${blindSpot}`]);
  if (flags.json)
    printJson({
      schemaVersion: 1,
      verdict: exitCode === 0 ? 'passed' : 'failed',
      exit,
      ...left,
      blindSpot,
    });
  return exitCode;
}
