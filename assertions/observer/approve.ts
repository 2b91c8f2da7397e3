import type { Locator, Page } from '@playwright/test';
import { z } from 'zod';
import { readJournal } from '../../drivers/journal/read.ts';
import { readRunFile } from '../../drivers/run/run-file.ts';
import type { RunLocation } from '../../drivers/run/run.ts';
import { CheckFailure } from '../../drivers/support/errors.ts';
import { pollUntilItHolds } from '../../drivers/support/poll.ts';
import { excerpt } from '../../drivers/support/text.ts';
import { appears } from './appears.ts';
import { observerSelectors as selectors } from './selectors.ts';

const breakpointSchema = z.object({
  metadata: z.object({ payload: z.object({ question: z.string().default('') }) }),
});
const resultSchema = z.object({ value: z.looseObject({}).default({}) });

/** Approves as a user would, and believes the journal rather than the page's thanks. */
export async function approveInBrowser(
  page: Page,
  run: RunLocation,
  answer: string,
  timeoutMs: number,
): Promise<void> {
  const waiting = (await readJournal(run.dir)).effects.find(
    ({ kind, status }) => kind === 'breakpoint' && status === 'requested',
  );
  if (!waiting?.taskDefRef)
    throw new CheckFailure('The run waits on no breakpoint, so there is nothing to approve.');
  const { question } = (await readRunFile(run.dir, waiting.taskDefRef, breakpointSchema)).metadata.payload;
  const shown = async (what: string, locator: Locator): Promise<Locator> => {
    if (await appears(locator, timeoutMs)) return locator.first();
    throw new CheckFailure(`The observer does not show ${what}.`);
  };

  const step = page.locator(`${selectors.steps}[data-testid$=${JSON.stringify(waiting.effectId)}]`);
  await (await shown('the breakpoint as a step', step.locator('button'))).click({ timeout: timeoutMs });
  await shown(
    `the question ${excerpt(question)}`,
    page.locator(selectors.breakpointQuestion).filter({ hasText: question }),
  );
  await (
    await shown('a field for the answer', page.locator(selectors.answerInput))
  ).fill(answer, { timeout: timeoutMs });
  await (
    await shown('a button to approve', page.locator(selectors.approveButton))
  ).click({ timeout: timeoutMs });

  const ref = await pollUntilItHolds({ reason: 'the approval to be recorded', timeoutMs }, async () => {
    const { effects } = await readJournal(run.dir);
    const recorded = effects.find(({ effectId }) => effectId === waiting.effectId)?.resultRef;
    if (recorded) return recorded;
    const told = await page.locator(selectors.approvalResult).allInnerTexts();
    throw new CheckFailure('The approval never reached the journal.', {
      seen: `the page says ${excerpt(told.join(' '))}`,
    });
  });
  const { value } = await readRunFile(run.dir, ref, resultSchema);
  if (value.approved !== true || value.answer !== answer) {
    throw new CheckFailure('The answer was not stored as it was given.', {
      expected: JSON.stringify({ approved: true, answer }),
      seen: JSON.stringify(value),
    });
  }
}
