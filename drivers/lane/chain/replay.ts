import { cp, lstat } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { CheckFailure, toProblem, type Problem } from '../../core/errors.ts';
import { changesBetween, isDirectory, removeTree, snapshotTree, type Snapshot } from '../../core/files.ts';
import { list } from '../../core/text.ts';
import { hasEnded, type RunRecord } from '../../platforms/record.ts';
import { readRecord, readValidRecord } from './record.ts';
import { iterateOnce, nameVerb, toLocation, useCapability } from './steps.ts';
import { Target, type Run } from './target.ts';

function isInside(folder: string, file: string): boolean {
  return file.startsWith(folder + path.sep);
}

/** Starts the driver again, on a copy of the project. HOME is copied too, unless the run lies inside the project. */
export async function copyRun({ id, dir, target }: Run): Promise<Run & AsyncDisposable> {
  const { config, installation, sandbox, driver } = target;
  const root = sandbox.scratchPath('copy');
  const inCopy = (file: string): string => path.join(root, path.relative(sandbox.root, file));
  const folders = isInside(sandbox.project, dir) ? [sandbox.project] : [sandbox.project, sandbox.home];
  if (!folders.some((folder) => isInside(folder, dir + path.sep)))
    throw new CheckFailure(`The run cannot be copied: ${dir} is in neither the project nor HOME.`);
  const filter = async (file: string): Promise<boolean> => !(await lstat(file)).isSocket();
  for (const folder of folders)
    await cp(folder, inCopy(folder), { recursive: true, verbatimSymlinks: true, filter });
  const [project, home] = folders.map(inCopy);
  const copy = new Target({ config, installation, sandbox, driver, project, home });
  return {
    id,
    dir: inCopy(dir),
    target: copy,
    [Symbol.asyncDispose]: () => copy[Symbol.asyncDispose]().finally(() => removeTree(root)),
  };
}

/** What a run came to, without the ids and times that differ between two executions. */
interface Outcome extends Pick<RunRecord, 'state' | 'output'> {
  events: string[];
}

export async function readOutcome(run: Run): Promise<Outcome> {
  const { state, output, outline, events, tasks = [] } = await readRecord(run);
  const steps = events?.map(({ type }) => type) ?? tasks.map(({ kind, status }) => `${kind} ${status}`);
  return { state, output, events: outline ?? steps };
}

export function requireSameOutcome(what: string, expected: Outcome, seen: Outcome): void {
  const field = (['state', 'events', 'output'] as const).find(
    (key) => !isDeepStrictEqual(expected[key], seen[key]),
  );
  if (!field) return;
  const show = (outcome: Outcome): string => JSON.stringify(outcome[field] ?? null);
  throw new CheckFailure(`${what} differ in their ${field}.`, { expected: show(expected), seen: show(seen) });
}

/** Rewinds a copy, so that the process must work its ending out again. */
async function replayCopy(run: Run): Promise<Outcome & { damage?: Problem }> {
  await using copy = await copyRun(run);
  const replay = await useCapability(copy.target, 'replay');
  await replay.rewind(toLocation(copy));
  const { state: rewound } = await readRecord(copy);
  // Otherwise the replay would have nothing to work out, and could not fail.
  if (hasEnded(rewound)) throw new CheckFailure(`After the config's rewind, the run is still ${rewound}.`);
  await iterateOnce(copy);
  const outcome = await readOutcome(copy);
  const told = (await (await copy.target.platform()).status?.(toLocation(copy))) ?? outcome.state;
  if (told === outcome.state)
    return { ...outcome, damage: await readValidRecord(copy).then(() => undefined, toProblem) };
  const verb = await nameVerb(copy.target, 'state');
  throw new CheckFailure(`${verb} calls a replayed run ${told}, but its journal says ${outcome.state}.`);
}

/** Replays two copies of a run. They must agree with each other and with the original, and leave it untouched. */
export async function replayTwice(run: Run): Promise<Outcome> {
  const { project, home } = run.target;
  // A run with no folder of its own may be anywhere in these two.
  const folders = isInside(project, run.dir) && (await isDirectory(run.dir)) ? [run.dir] : [project, home];
  const look = async (): Promise<Snapshot> =>
    Object.fromEntries(
      (await Promise.all(folders.map((dir) => snapshotTree(dir)))).flatMap((tree) => Object.entries(tree)),
    );
  const [before, original] = [await look(), await readOutcome(run)];
  const first = await replayCopy(run);
  requireSameOutcome('Two replays of the same journal', first, await replayCopy(run));
  // A run between a post and the next iteration moves on when it is replayed.
  if (original.state !== 'created') requireSameOutcome('The run and its replay', original, first);
  // What is wrong with the original too is left to journal.valid.
  if (first.damage && !(await readRecord(run)).faults?.length) {
    const { message, expected, seen } = first.damage;
    throw new CheckFailure(`A replay spoils its copy of the run. ${message}`, { expected, seen });
  }
  const touched = changesBetween(before, await look()).map(({ file }) => file);
  if (touched.length > 0)
    throw new CheckFailure(`Replaying a copy changed the original run: ${list(touched)}.`);
  return first;
}
