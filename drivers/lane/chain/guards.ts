// Commands that must leave a run as it is. Each is tried on a copy, so that one that gets through spoils no other check.
import { isDeepStrictEqual } from 'node:util';
import { CheckFailure, Refusal, UsageError } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import type { Awaitable } from '../../core/user-code.ts';
import type { Platform, RunLocation } from '../../platforms/driver.ts';
import { showDifference } from './difference.ts';
import { readRecord } from './record.ts';
import { copyRun, readOutcome } from './replay.ts';
import { iterateOnce, nameVerb, toLocation, useCapability } from './steps.ts';
import type { Run } from './target.ts';

/** Gives the platform one command, with no checks around it. */
export type Attempt = (platform: Platform, run: RunLocation) => Awaitable<unknown>;

/** What a user could lose. Caches and informational events may come and go. */
async function readSubstance(run: Run): Promise<Record<string, unknown>> {
  const { inputs, tasks } = await readRecord(run);
  return { ...(await readOutcome(run)), inputs, tasks };
}

async function requireUnchanged(run: Run, before: Record<string, unknown>, lead: string): Promise<void> {
  const after = await readSubstance(run);
  const part = Object.keys(before).find((key) => !isDeepStrictEqual(before[key], after[key]));
  if (part) throw new CheckFailure(`${lead} the run's ${part}.`, showDifference(before[part], after[part]));
}

async function isRefused(attempt: () => Awaitable<unknown>): Promise<boolean> {
  try {
    await attempt();
    return false;
  } catch (error) {
    if (error instanceof Refusal) return true;
    throw error;
  }
}

export async function requireRefusal(run: Run, what: string, attempt: Attempt): Promise<void> {
  await using copy = await copyRun(run);
  const [platform, before] = [await copy.target.platform(), await readSubstance(copy)];
  if (!(await isRefused(() => attempt(platform, toLocation(copy))))) {
    await requireUnchanged(copy, before, `The platform accepts ${what}, which changes`);
    throw new CheckFailure(`The platform accepts ${what}.`, { expected: 'a refusal', seen: 'success' });
  }
  await requireUnchanged(copy, before, `The platform refuses ${what}, but changes`);
  // A lock that the refusal left behind is in no record.
  if (before.state === 'waiting' && (await isRefused(() => iterateOnce(copy))))
    throw new CheckFailure(`The platform refuses ${what}, and the run cannot go on after it.`);
}

export async function requireStandstill(run: Run): Promise<string> {
  await using copy = await copyRun(run);
  const [{ state, tasks }, before] = [await readRecord(copy), await readSubstance(copy)];
  const told = await iterateOnce(copy);
  await requireUnchanged(copy, before, `Another iteration of a ${state} run changes`);
  const verb = await nameVerb(run.target, 'iterate');
  if (told.status !== state) throw new CheckFailure(`${verb} calls a ${state} run ${told.status}.`);
  const open = tasks
    ?.filter(({ status }) => status === 'requested')
    .map(({ id }) => id)
    .sort();
  const named = told.tasks.map(({ id }) => id).sort();
  if (state === 'waiting' && open && !isDeepStrictEqual(open, named))
    throw new CheckFailure(
      `${verb} names ${count(named.length, 'task')}, which are not those that the run waits on.`,
      showDifference(open, named),
    );
  return `a ${state} run stays as it is`;
}

export async function requireRecovery(run: Run, what: string): Promise<void> {
  await using copy = await copyRun(run);
  const crashes = await useCapability(copy.target, 'crashes');
  if (!Object.hasOwn(crashes, what))
    throw new UsageError(
      `The driver has no crash "${what}".`,
      `Use one of: ${Object.keys(crashes).join('; ')}.`,
    );
  const before = await readSubstance(copy);
  await crashes[what]?.(toLocation(copy));
  await iterateOnce(copy).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    throw new CheckFailure(`The run cannot go on after ${what}.`, {
      expected: 'an iteration',
      seen: error.message,
    });
  });
  await requireUnchanged(copy, before, `Going on after ${what} changes`);
}

export async function requireDamageNoticed(run: Run, kind: string): Promise<void> {
  await using copy = await copyRun(run);
  const damage = await (await useCapability(copy.target, 'corruptions')).apply(toLocation(copy), kind);
  const { events } = await readRecord(copy);
  const refused = await isRefused(() => iterateOnce(copy));
  if (refused && isDeepStrictEqual((await readRecord(copy)).events, events)) return;
  const verb = await nameVerb(run.target, 'iterate');
  throw new CheckFailure(
    `${verb} ${refused ? 'writes to' : 'goes on with'} a journal that has the damage "${kind}".`,
    {
      expected: 'a refusal that changes nothing',
      seen: `the test ${damage}`,
    },
  );
}
