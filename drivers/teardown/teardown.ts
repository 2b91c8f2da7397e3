import path from 'node:path';
import { writeFile } from 'node:fs/promises';
import { check } from '../core/tracer.ts';
import { os } from '../core/os/index.ts';
import { strayFiles, type Sandbox } from '../core/sandbox/sandbox.ts';
import { CheckFailure, describeProblem, errorMessage, hasCode, toProblem } from '../core/errors.ts';
import { count, excerpt, list, literalGlob } from '../core/text.ts';
import { changesBetween, IN_USE, removeTree, snapshotTree, type Snapshot } from '../core/files.ts';
import { isKeeping, noteKept } from './keep.ts';
import { describeSurvivor, sweepProcesses, type Survivor } from '../core/sandbox/sweep.ts';

export interface TeardownOptions {
  stopMs: number;
  /** Time for processes that are already on their way out. The default is `stopMs`. */
  settleMs?: number;
  /** The prefix as stage 1 left it. When given, later writes to it count as strays. */
  installed?: Snapshot;
  /** Processes of this sandbox that were found and ended earlier. */
  ended?: readonly Survivor[];
  /** What to call the sandbox if it is kept. Without this it is kept, but not offered. */
  label?: string;
}

export interface Leftovers {
  processes: Survivor[];
  /** From the sandbox's root. */
  files: string[];
  /** Why something may be running even now. */
  doubts: string[];
  /** The sandbox's path, when it was not removed because of those. */
  kept?: string;
}

async function prefixWrites(sandbox: Sandbox, installed?: Snapshot): Promise<string[]> {
  return (installed ? changesBetween(installed, await snapshotTree(sandbox.prefix)) : [])
    .filter(({ file }) => !sandbox.allows(`prefix/${file}`))
    .map(({ file, change }) => `prefix/${file} (${change})`);
}

/** Windows refuses to remove a file that is open, which gives away a process that no listing could trace. */
function lockedFile(error: unknown): string | undefined {
  return hasCode(error, ...IN_USE) ? `a file in the sandbox is in use (${errorMessage(error)})` : undefined;
}

/** Finds what is left in a sandbox, ends the processes and removes the folder. */
export async function clearSandbox(
  sandbox: Sandbox,
  { stopMs, settleMs = stopMs, installed, ended = [], label }: TeardownOptions,
): Promise<Leftovers> {
  const { found, doubts } = await sweepProcesses(sandbox.tempRoot, sandbox.root, { settleMs, stopMs });
  for (const service of sandbox.services) {
    // Its port proves that it lives, but not which process may be ended.
    if (await service.answers())
      doubts.push(`"${service.name}" still answers on its port, from a process that cannot be traced`);
  }
  const files = [...(await strayFiles(sandbox)), ...(await prefixWrites(sandbox, installed))];
  if (isKeeping(sandbox.tempRoot)) {
    if (label) await noteKept(sandbox, label);
  } else if (doubts.length === 0) {
    await removeTree(sandbox.root).catch((error: unknown) => {
      const locked = lockedFile(error);
      if (!locked) throw error;
      doubts.push(locked);
    });
  }
  if (doubts.length > 0) await writeFile(sandbox.tempRoot.kept, '');
  return {
    processes: [...ended, ...found],
    files,
    doubts,
    kept: doubts.length > 0 ? sandbox.root : undefined,
  };
}

function requireNoProcess({ processes, doubts, kept }: Leftovers): void {
  const [first] = processes;
  const seen = list([...processes.map(describeSurvivor), ...doubts], '\n');
  const keeping = kept ? ` The sandbox is kept: ${kept}` : '';
  const findings = [
    ...processes.map(({ command }) => `A process was left running: ${command}`),
    ...doubts.map((doubt) => `A process may be left: ${doubt}.`),
  ];
  if (first) {
    const left = `${count(processes.length, 'process was', 'processes were')} left running`;
    throw new CheckFailure(`${left}: ${excerpt(first.command, 100)}.${keeping}`, { seen, findings });
  }
  if (doubts[0]) throw new CheckFailure(`A process may be left: ${doubts[0]}.${keeping}`, { seen, findings });
}

function requireNoFile({ files }: Leftovers): void {
  if (files.length === 0) return;
  throw new CheckFailure(
    `${count(files.length, 'file was', 'files were')} left outside the declared layout: ${list(files, ', ', 2)}.`,
    {
      seen: list(files, '\n', 20),
      // Cut, so that a cache of a thousand files is one finding.
      findings: [...new Set(files.map((file) => file.replace(/^((?:[^/]+\/){4}).*/, '$1…')))].map(
        (file) => `A file was left outside the declared layout: ${file}`,
      ),
      fix: 'If they belong to the platform, add globs for them to layout.allow.',
    },
  );
}

/** Stage 6. Both checks always run, and the sandbox is cleared whatever they find. */
export async function tearDown(sandbox: Sandbox, options: TeardownOptions): Promise<void> {
  const failures: unknown[] = [];
  const keep = (error: unknown): void => void failures.push(error);
  const clearing = clearSandbox(sandbox, options);
  await check(
    sandbox.tracer,
    'teardown.processes',
    async () => requireNoProcess(await clearing),
    () => ({ note: 'no process left', facts: { blindSpot: os.blindSpot() } }),
  ).catch(keep);
  await check(
    sandbox.tracer,
    'teardown.files',
    async () => requireNoFile(await clearing),
    () => ({ note: 'no stray file' }),
  ).catch(keep);
  if (failures.length === 1) throw failures[0];
  if (failures.length)
    throw new CheckFailure(failures.map((error) => describeProblem(toProblem(error))).join('\n'));
}

/** The layout as globs: the runs folder, whatever is inside a run but the `transient` names, and what the config adds. */
export function declaredFiles(
  { runsDir, allow }: { runsDir?: string; allow: string[] },
  transient: readonly string[] = [],
): string[] {
  if (runsDir === undefined) return allow;
  const runs = literalGlob(path.posix.join('project', runsDir.replaceAll('\\', '/'), '.').replace(/\/$/, ''));
  const kept = transient.length > 0 ? `!(${transient.join('|')})` : '*';
  return [runs, `${runs}/*/**/${kept}`, ...allow];
}
