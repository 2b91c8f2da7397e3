import { check } from '../core/tracer.ts';
import { os } from '../core/os/index.ts';
import type { Sandbox } from '../core/sandbox/sandbox.ts';
import { CheckFailure, describeProblem, toProblem } from '../core/errors.ts';
import { count, excerpt, list } from '../core/text.ts';
import { clearSandbox, describeSurvivor, type Leftovers, type TeardownOptions } from './leftovers.ts';

function requireNoProcess({ processes, doubts, kept }: Leftovers): void {
  const [first] = processes;
  const seen = list([...processes.map(describeSurvivor), ...doubts], '\n');
  const keeping = kept ? ` The sandbox is kept: ${kept}` : '';
  if (first) {
    const left = `${count(processes.length, 'process was', 'processes were')} left running`;
    throw new CheckFailure(`${left}: ${excerpt(first.command, 100)}.${keeping}`, { seen });
  }
  if (doubts[0]) throw new CheckFailure(`A process may be left: ${doubts[0]}.${keeping}`, { seen });
}

function requireNoFile({ files }: Leftovers): void {
  if (files.length === 0) return;
  throw new CheckFailure(
    `${count(files.length, 'file was', 'files were')} left outside the declared layout: ${list(files, ', ', 2)}.`,
    {
      seen: list(files, '\n', 20),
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
