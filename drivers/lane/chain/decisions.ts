// Gives an approval its decision, and holds the record to it.
import { whyLacking } from '../../config/needs.ts';
import { requireStage } from '../../config/stages.ts';
import { CheckFailure, UsageError } from '../../core/errors.ts';
import { readDecision, type Decision, type RecordedTask, type Task } from '../../platforms/record.ts';
import { readRecord } from './record.ts';
import { chooseTask, findPending, settle, toLocation, useCapability } from './steps.ts';
import type { Run } from './target.ts';

export interface DecisionOptions {
  /** The approval or its id. The default is the first that the run waits on. */
  task?: Task | string;
  /** What the person writes with the decision. */
  comment?: string;
}

/** Without a comment in `expected`, any comment will do. */
export function requireDecision(
  task: RecordedTask | undefined,
  expected: Decision,
  source = 'the journal',
): void {
  const store = source.charAt(0).toUpperCase() + source.slice(1);
  const approved = task && readDecision(task);
  const name = (yes: boolean): string => (yes ? 'an approval' : 'a rejection');
  const details = { expected: JSON.stringify(expected), seen: JSON.stringify(task?.value ?? null) };
  if (approved !== expected.approved)
    throw new CheckFailure(
      `${store} holds ${approved === undefined ? 'no decision' : name(approved)} where ${name(expected.approved)} was given.`,
      details,
    );
  if (expected.comment !== undefined && task?.comment !== expected.comment)
    throw new CheckFailure(`${store} does not hold the comment that was given with the decision.`, details);
}

export async function decide(run: Run, verb: 'approve' | 'reject', options: DecisionOptions): Promise<void> {
  const [{ target }, { task, comment }, user] = [run, options, `orchestrator.${verb}`];
  const approved = verb === 'approve';
  // A spec is not type-checked when it runs, and the opposite of what it says must not happen.
  if ('approved' in options && options.approved !== approved)
    throw new UsageError(
      `${user} takes no "approved".`,
      'Call orchestrator.approve(run) or orchestrator.reject(run).',
    );
  requireStage(target.config, 'dispatch', user);
  const approvals = await useCapability(target, 'approvals', user);
  const why = (!approved || comment !== undefined) && whyLacking(target.config, 'rejections');
  if (why)
    throw new UsageError(
      `${user}${approved ? ' with a comment' : ''} needs the capability "rejections", but ${why}.`,
    );
  const pending = (await target.platform()).steps
    ? await findPending(run, 'approval')
    : ((await readRecord(run)).tasks ?? []).filter(
        ({ kind, status }) => kind === 'approval' && status === 'requested',
      );
  const { id } = chooseTask(pending, task ?? pending[0] ?? 'of an approval');
  await settle(run, id, {
    submit: () => approvals[verb]?.(toLocation(run), id, comment),
    verify: (recorded) => requireDecision(recorded, { approved, comment }),
  });
}
