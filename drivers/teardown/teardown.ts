import { check } from '../checks/tracer.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { CheckFailure, describeProblem, toProblem } from '../support/errors.ts';
import { removeTree } from '../support/files.ts';
import { count, excerpt, list } from '../support/text.ts';
import { changesBetween, snapshotTree, type Snapshot } from '../support/snapshot.ts';
import { strayFiles } from './files.ts';
import { sweepProcesses } from './processes.ts';

export interface TeardownOptions {
  stopMs: number;
  /** The prefix as stage 1 left it. When given, later writes to it count as strays. */
  installed?: Snapshot;
}

async function checkProcesses(sandbox: Sandbox, stopMs: number): Promise<void> {
  const { found, unkillable } = await sweepProcesses(sandbox.site, sandbox.root, {
    settleMs: stopMs,
    stopMs,
  });
  const [first] = found;
  if (!first) return;
  const outcome = unkillable.length
    ? `Could not end pid ${unkillable.map(({ pid }) => pid).join(', ')}.`
    : '';
  throw new CheckFailure(
    `${count(found.length, 'process was', 'processes were')} left running: ${excerpt(first.command, 100)}. ${outcome}`.trim(),
    {
      seen: list(
        found.map(({ pid, command }) => `pid ${pid}: ${excerpt(command)}`),
        '\n',
      ),
    },
  );
}

async function checkFiles(sandbox: Sandbox, installed?: Snapshot): Promise<void> {
  const inPrefix = installed ? changesBetween(installed, await snapshotTree(sandbox.prefix)) : [];
  const strays = [
    ...(await strayFiles(sandbox)),
    ...inPrefix
      .filter(({ file }) => !sandbox.allows(`prefix/${file}`))
      .map(({ file, change }) => `prefix/${file} (${change})`),
  ];
  if (strays.length === 0) return;
  throw new CheckFailure(
    `${count(strays.length, 'file was', 'files were')} left outside the declared layout: ${list(strays, ', ', 2)}.`,
    {
      seen: list(strays, '\n', 20),
      fix: 'If they belong to the platform, add globs for them to layout.allow.',
    },
  );
}

/** Stage 6. Both checks always run, and the sandbox is removed whatever they find. */
export async function tearDown(sandbox: Sandbox, { stopMs, installed }: TeardownOptions): Promise<void> {
  const failures: unknown[] = [];
  const keep = (error: unknown): void => void failures.push(error);
  await check(
    sandbox.tracer,
    'teardown.processes',
    () => checkProcesses(sandbox, stopMs),
    () => ({ note: 'no process left' }),
  ).catch(keep);
  await check(
    sandbox.tracer,
    'teardown.files',
    () => checkFiles(sandbox, installed),
    () => ({ note: 'no stray file' }),
  ).catch(keep);
  await removeTree(sandbox.root);
  if (failures.length === 1) throw failures[0];
  if (failures.length)
    throw new CheckFailure(failures.map((error) => describeProblem(toProblem(error))).join('\n'));
}
