// A page object as a user writes it, for the page of the reference platform's sessions.
import type { SessionPageConfig } from '../../fixtures/config.ts';

export const sessionPage: SessionPageConfig = {
  runPath: '/local/{id}',
  async readRun(page) {
    if ((await page.locator('[data-timeline-root]').count()) === 0) return undefined;
    const isBusy = await page.getByRole('button', { name: 'Stop generation' }).isVisible();
    return {
      status: isBusy ? 'waiting' : 'pending',
      approvalPending: await page.getByRole('button', { name: 'Approve' }).isVisible(),
      messages: await page.locator('[data-message-role]').evaluateAll((all) =>
        all.map((one) => ({
          role: one.dataset.messageRole === 'user' ? ('user' as const) : ('agent' as const),
          text: one.textContent,
        })),
      ),
    };
  },
  async send(page, text) {
    await page.getByLabel('Prompt').fill(text);
    await page.getByRole('button', { name: 'Send message' }).click();
  },
  stop: (page) => page.getByRole('button', { name: 'Stop generation' }).click(),
  approve: (page) => page.getByRole('button', { name: 'Approve' }).click(),
  reject: (page) => page.getByRole('button', { name: 'Decline' }).click(),
};
