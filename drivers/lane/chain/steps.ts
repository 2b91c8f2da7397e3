// The checks around a platform's `steps`, which are the same for every driver.
import { isDeepStrictEqual } from 'node:util';
import { lackingCapability } from '../../config/needs.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { count } from '../../core/text.ts';
import { check } from '../../core/tracer.ts';
import type { Awaitable } from '../../core/user-code.ts';
import type { Capability, Platform, Progress, RunLocation, TaskResult } from '../../platforms/driver.ts';
import type { RecordedTask, Task } from '../../platforms/record.ts';
import { requireSameEnding } from './agreement.ts';
import { describeDifferences, showDifference } from './difference.ts';
import { readRecord } from './record.ts';
import type { Run, Target } from './target.ts';

/** How often a run is iterated before it counts as endless. */
export const MAX_ITERATIONS = 100;

/** `user` starts a sentence, and names what the test called. */
export async function useCapability<Name extends Capability & keyof Platform>(
  target: Target,
  name: Name,
  user = 'This',
): Promise<NonNullable<Platform[Name]>> {
  const capability = (await target.platform())[name];
  if (capability) return capability;
  throw new UsageError(
    `${user} needs the capability "${name}", but ${lackingCapability(target.driver, name)}.`,
  );
}

/** A driver gets no more of a run than this. */
export function toLocation({ id, dir }: RunLocation): RunLocation {
  return { id, dir };
}

/** What a message calls one of the platform's commands. */
export async function nameVerb(target: Target, verb: keyof NonNullable<Platform['verbs']>): Promise<string> {
  return (await target.platform()).verbs?.[verb] ?? 'The platform';
}

/** One iteration, of the run itself or of a copy of it. */
export async function iterateOnce(run: Run): Promise<Progress> {
  const progress = await (await useCapability(run.target, 'steps')).iterate(toLocation(run));
  await requireSameEnding(run, await nameVerb(run.target, 'iterate'), progress);
  if (progress.status !== 'waiting' || progress.tasks.length > 0) return progress;
  throw new CheckFailure(
    `${await nameVerb(run.target, 'iterate')} says that the run is waiting, but names nothing that it waits for.`,
  );
}

/** Lets the process run on to its next tasks, or to its end. */
export function iterate(run: Run): Promise<Progress> {
  return check(
    run.target.sandbox.tracer,
    'dispatch.iterate',
    () => iterateOnce(run),
    ({ status, tasks }) => ({
      note: status === 'waiting' ? `run waits on ${count(tasks.length, 'task')}` : `run ${status}`,
    }),
  );
}

export async function listPending(run: Run): Promise<Task[]> {
  return (await useCapability(run.target, 'steps')).pending(toLocation(run));
}

/** The pending tasks of a kind, of which there is at least one. A run that waits on nothing is iterated first. */
export function findPending(run: Run, kind: string): Promise<Task[]> {
  return check(run.target.sandbox.tracer, 'dispatch.iterate', async () => {
    let pending = await listPending(run);
    if (pending.length === 0 && (await iterateOnce(run)).status === 'waiting')
      pending = await listPending(run);
    const found = pending.filter((task) => task.kind === kind);
    if (found.length > 0) return found;
    const kinds = pending.map((task) => task.kind).join(', ');
    throw new CheckFailure(`The run waits on no ${kind} task.`, {
      seen: `${await nameVerb(run.target, 'pending')} shows ${kinds || 'nothing pending'}`,
    });
  });
}

/** A test's own choice among the tasks. One that is not there is the test's mistake. */
export function chooseTask(tasks: readonly Task[], wanted: Task | string): Task {
  const id = typeof wanted === 'string' ? wanted : wanted.id;
  const task = tasks.find((one) => one.id === id);
  if (task) return task;
  throw new UsageError(
    `The test chose the task ${id}, which is not among those that it can take: ${tasks.map((one) => one.id).join(', ') || 'none'}.`,
    'orchestrator.pending(run) lists what the run waits on.',
  );
}

function requireRecorded(task: RecordedTask | undefined, sent: TaskResult): void {
  const status = task?.status === 'resolved' ? 'ok' : (task?.status ?? 'absent');
  const [expected, seen] =
    sent.status === 'ok'
      ? [sent.value, task?.value]
      : [sent.error.message, task && 'error' in task ? task.error : sent.error.message];
  const [wanted, held] = [
    { status: sent.status, result: expected },
    { status, result: seen },
  ].map((one): unknown => JSON.parse(JSON.stringify(one)));
  if (isDeepStrictEqual(wanted, held)) return;
  const findings = describeDifferences(wanted, held, 'task').map(
    (clause) => `The journal does not hold what was posted: ${clause}.`,
  );
  throw new CheckFailure(findings[0] ?? '', { ...showDifference(wanted, held), findings });
}

interface Submission {
  submit: () => Awaitable<unknown>;
  /** Throws unless the record holds what was submitted. */
  verify: (recorded: RecordedTask | undefined) => void;
  note?: string;
  /** Where the record shows the result, the platform is not asked for its pending tasks too. That saves a command. */
  trustsRecord?: boolean;
}

/** Submits a task's result, and makes sure that it was taken. Without a submission, the platform gave the result. */
export function settle(run: Run, taskId: string, submission?: Submission): Promise<void> {
  const { target } = run;
  const commit = async (): Promise<void> => {
    await submission?.submit();
    const { tasks, faults = [] } = submission ? await readRecord(run) : {};
    const task = tasks?.find(({ id }) => id === taskId);
    // What the record does not hold is not compared, and a record that breaks its rules is left to journal.valid.
    const isShown = tasks && (faults.length === 0 || (task && task.status !== 'requested'));
    const asks = (await target.platform()).steps && !(isShown && submission?.trustsRecord);
    if (asks && (await listPending(run)).some(({ id }) => id === taskId))
      throw new CheckFailure(
        `${await nameVerb(target, 'post')} accepted the result of ${taskId}, but the task is still pending.`,
      );
    if (isShown) submission?.verify(task);
  };
  return check(target.sandbox.tracer, 'dispatch.post', commit, () => ({
    note: submission?.note ?? 'result recorded',
  }));
}

export async function post(
  run: Run,
  taskId: string,
  result: TaskResult,
  { trustsRecord = false } = {},
): Promise<void> {
  const steps = await useCapability(run.target, 'steps', 'Posting a result');
  await settle(run, taskId, {
    submit: () => steps.post(toLocation(run), taskId, result),
    verify: (recorded) => requireRecorded(recorded, result),
    note: result.status === 'error' ? 'error recorded' : undefined,
    trustsRecord,
  });
}
