import { isDeepStrictEqual } from 'node:util';
import type { ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { whyLacking } from '../../drivers/config/needs.ts';
import { CheckFailure } from '../../drivers/core/errors.ts';
import { count, excerpt, list } from '../../drivers/core/text.ts';
import { requireDecision } from '../../drivers/lane/chain/decisions.ts';
import { showDifference } from '../../drivers/lane/chain/difference.ts';
import { readRecord, requireState } from '../../drivers/lane/chain/record.ts';
import { listPending, nameVerb, toLocation } from '../../drivers/lane/chain/steps.ts';
import type { Run } from '../../drivers/lane/chain/target.ts';
import type { Decision, RecordedTask, RunState, Task } from '../../drivers/platforms/record.ts';
import { Unobservable, type MatcherOptions } from '../judge.ts';
import { excuse, judgeRun } from './judge-run.ts';

async function readTasks(run: Run): Promise<RecordedTask[]> {
  const { tasks } = await readRecord(run);
  if (tasks) return tasks;
  throw new Unobservable("The driver's record holds no tasks.");
}

/** Order is not compared, since branches may interleave in any way. */
function requirePrompts(tasks: readonly Task[], expected: readonly string[], verb: string): void {
  const seen = tasks.map(({ prompt = '' }) => prompt);
  const faults = [...new Set([...expected, ...seen])].flatMap((prompt) => {
    const [wanted, got] = [expected, seen].map((all) => all.filter((one) => one === prompt).length);
    return wanted === got
      ? []
      : `${excerpt(prompt, 30)} ${count(got ?? 0, 'time')} instead of ${wanted ?? 0}`;
  });
  if (faults.length > 0)
    throw new CheckFailure(
      `The run ${verb} ${list(faults, faults.length > 2 ? ', ' : ', and ', 2)}.`,
      showDifference(expected.toSorted(), seen.toSorted()),
    );
}

export const taskMatchers = {
  /**
   * The run has asked for exactly these prompts since its start, in any order, each as often as it is listed.
   * @example await expect(run).toHaveAsked(['x1', 'x2']);
   */
  toHaveAsked(
    this: ExpectMatcherState,
    run: Run,
    prompts: readonly string[],
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeRun(this, 'toHaveAsked', run, options, [
      'dispatch.asked',
      async () => {
        requirePrompts(await readTasks(run), prompts, 'asked for');
        return `the run asked for ${count(prompts.length, 'task')}`;
      },
    ]);
  },

  /** The run waits on tasks with these prompts and on no other, and the platform's own list of pending tasks agrees. */
  toWaitOn(
    this: ExpectMatcherState,
    run: Run,
    prompts: readonly string[],
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeRun(this, 'toWaitOn', run, options, [
      'dispatch.asked',
      async () => {
        const open = (await readTasks(run)).filter(({ status }) => status === 'requested');
        requirePrompts(open, prompts, 'waits on');
        const [held, listed] = [open, await listPending(run)].map((tasks) =>
          tasks.map(({ id, kind }) => `${kind} ${id}`).sort(),
        );
        if (isDeepStrictEqual(held, listed)) return `the run waits on ${count(prompts.length, 'task')}`;
        const verb = await nameVerb(run.target, 'pending');
        throw new CheckFailure(
          `${verb} lists other tasks than the run waits on.`,
          showDifference(held, listed),
        );
      },
    ]);
  },

  /**
   * The record holds this decision for an approval. Name the approval by its task, its id or its question.
   * @example await expect(run).toHaveDecision('Ship it?', { approved: false, comment: 'Not yet.' });
   */
  toHaveDecision(
    this: ExpectMatcherState,
    run: Run,
    task: Task | string,
    expected: Decision,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    const wanted = typeof task === 'string' ? task : task.id;
    return judgeRun(this, 'toHaveDecision', run, options, [
      'dispatch.decision',
      async () => {
        requireDecision(
          (await readTasks(run)).find(({ id, prompt }) => id === wanted || prompt === wanted),
          expected,
        );
        return `the ${expected.approved ? 'approval' : 'rejection'} is on record`;
      },
    ]);
  },

  /** The run has ended as failed, and the reason in its record holds this text. */
  toHaveFailedWith(
    this: ExpectMatcherState,
    run: Run,
    reason: string,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    return judgeRun(this, 'toHaveFailedWith', run, options, [
      'journal.state',
      async () => {
        const record = await readRecord(run);
        requireState(record, 'failed');
        if (record.failure?.includes(reason)) return 'the run failed, and says why';
        throw new CheckFailure('The run has failed, but its journal does not say why.', {
          expected: excerpt(reason),
          seen: record.failure ? excerpt(record.failure) : 'no reason',
        });
      },
    ]);
  },

  /** The platform's own status command reports this state. */
  toBeReportedAs(
    this: ExpectMatcherState,
    run: Run,
    state: RunState,
    options: MatcherOptions = {},
  ): Promise<MatcherReturnType> {
    const why = whyLacking(run.target.config, 'status');
    if (why) return excuse(this, 'toBeReportedAs', run, 'journal.status', why);
    return judgeRun(this, 'toBeReportedAs', run, options, [
      'journal.status',
      async () => {
        const told = await (await run.target.platform()).status?.(toLocation(run));
        if (told === state) return `the platform reports ${state}`;
        throw new CheckFailure(`${await nameVerb(run.target, 'state')} calls a ${state} run ${told ?? ''}.`);
      },
    ]);
  },
};
