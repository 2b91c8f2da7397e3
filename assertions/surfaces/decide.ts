// Gives a decision in a UI, and holds the run's record to it.
import type { Page } from '@playwright/test';
import { CheckFailure, UsageError } from '../../drivers/core/errors.ts';
import { pollUntilItHolds } from '../../drivers/core/poll.ts';
import { excerpt } from '../../drivers/core/text.ts';
import { check, type Tracer } from '../../drivers/core/tracer.ts';
import { readDecision, type Decision, type RecordedTask } from '../../drivers/platforms/record.ts';
import type { RunRef } from '../../drivers/platforms/truth.ts';
import { unlessFrozen } from './page-watch.ts';
import { findRecord, hasTruth, readTruth } from './truth.ts';

/** The approval to decide, as far as the record knows it. */
export interface Choice {
  id?: string;
  question?: string;
}

/** What a decision needs of a surface. */
interface Ui {
  name: string;
  page: Page;
  tracer: Tracer;
  timeoutMs: number;
  cannot: { 'ui.comment'?: string };
  showsApproval(run: RunRef): Promise<boolean>;
  requireHealthy(): Promise<void>;
  glimpse(): Promise<string>;
}

const isOpen = ({ status }: RecordedTask): boolean => status === 'requested';
const name = (approved: boolean): string => (approved ? 'an approval' : 'a rejection');

async function listApprovals(run: RunRef): Promise<RecordedTask[]> {
  return ((await findRecord(run))?.tasks ?? []).filter(({ kind }) => kind === 'approval');
}

/** Gives the approval as it was stored, where the record has it. */
async function submit(
  ui: Ui,
  run: RunRef,
  { approved, question }: Decision & Choice,
  give: (choice: Choice) => Promise<void>,
): Promise<RecordedTask | undefined> {
  const open = (await listApprovals(run)).filter(isOpen);
  const isPending = async (): Promise<boolean | undefined> =>
    hasTruth(run) ? (await readTruth(run)).approvalPending : ui.showsApproval(run);
  if (hasTruth(run) && !(await isPending()))
    throw new CheckFailure(
      `The run waits on no approval, so there is nothing to ${approved ? 'approve' : 'reject'}.`,
    );
  const chosen = open.find(({ prompt }) => question === undefined || prompt === question);
  if (open.length > 0 && !chosen)
    throw new UsageError(`The run waits on no approval that asks ${excerpt(question ?? '')}.`);
  await give({ id: chosen?.id, question: chosen?.prompt ?? question });

  const decided = await pollUntilItHolds({ reason: ui.name, timeoutMs: ui.timeoutMs }, async () => {
    const closed = (await listApprovals(run)).filter(
      (task) => !isOpen(task) && open.some(({ id }) => id === task.id),
    );
    if (chosen ? closed.length > 0 : !(await isPending())) return closed;
    await ui.requireHealthy();
    const where = hasTruth(run) ? (await readTruth(run)).source : 'the page';
    throw new CheckFailure(
      `The ${approved ? 'approval' : 'rejection'} in ${ui.name} never reached ${where}.`,
      {
        seen: await ui.glimpse(),
      },
    );
  });
  const other = decided.find(({ id }) => id !== chosen?.id);
  if (other)
    throw new CheckFailure(`${ui.name} decides another approval than the one that was answered.`, {
      expected: chosen?.prompt,
      seen: other.prompt,
    });
  // A record need not hold the values.
  const [stored] = decided.filter((task) => task.value !== undefined || task.error !== undefined);
  const held = stored && readDecision(stored);
  if (!stored || held === approved) return stored;
  throw new CheckFailure(
    `${ui.name} stores ${name(approved)} as ${held === undefined ? 'no decision' : name(held)}.`,
    {
      expected: JSON.stringify({ approved }),
      seen: JSON.stringify(stored.value ?? stored.error),
    },
  );
}

function requireComment(ui: Ui, { comment, value }: RecordedTask, written: string): void {
  // A config's own reader gives only the value.
  if (comment === undefined ? Object.values(Object(value) as object).includes(written) : comment === written)
    return;
  throw new CheckFailure(`${ui.name} does not store the comment as it was written.`, {
    expected: JSON.stringify(written),
    seen: JSON.stringify(value),
  });
}

export async function decide(
  ui: Ui,
  run: RunRef,
  decision: Required<Decision> & Choice,
  give: (choice: Choice) => Promise<void>,
): Promise<void> {
  const { approved, comment } = decision;
  const stored = await check(
    ui.tracer,
    approved ? 'ui.approve' : 'ui.reject',
    () => unlessFrozen(ui, submit(ui, run, decision, give)),
    () => ({ note: `${approved ? 'approved' : 'rejected'} in ${ui.name}` }),
  );
  if (!stored) return;
  const notApplicable = ui.cannot['ui.comment'];
  if (notApplicable) ui.tracer.record({ id: 'ui.comment', durationMs: 0, notApplicable });
  else await check(ui.tracer, 'ui.comment', () => requireComment(ui, stored, comment));
}
