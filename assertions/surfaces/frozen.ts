import type { Page } from '@playwright/test';
import { FinalFailure } from '../../drivers/core/errors.ts';
import { inTime, within } from '../../drivers/core/poll.ts';
import { duration } from '../../drivers/core/text.ts';

/** Most work is done by then, and costs the page no extra question. */
const ASK_AFTER_MS = 1000;

/** Playwright has no deadline for reading a page. Slow work may go on, as long as the page still answers. */
export async function unlessFrozen<T>(
  { name, page, timeoutMs }: { name: string; page: Page; timeoutMs: number },
  work: Promise<T>,
): Promise<T> {
  const ended = Promise.allSettled([work]);
  while (!(await inTime(within({ reason: name, timeoutMs: ASK_AFTER_MS }, ended)))) {
    const answered = Promise.allSettled([page.evaluate(() => true)]);
    if (!(await inTime(within({ reason: name, timeoutMs }, Promise.race([ended, answered])))))
      throw new FinalFailure(`The page of ${name} is frozen: it gave no answer for ${duration(timeoutMs)}.`, {
        seen: page.url(),
      });
  }
  return work;
}
