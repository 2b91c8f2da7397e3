import type { SurfaceConfig } from 'platform-e2e/config';

const STATUSES = { idle: 'pending', blocked: 'waiting', done: 'completed', broken: 'failed' } as const;

export const board: SurfaceConfig = {
  package: '@toy/board',
  command: ['loom-board', '{port}', '{runsDir}'],
  runPath: '/job/{id}',

  async readList(page) {
    return (await page.locator('#jobs').count()) ? page.locator('#jobs a').allInnerTexts() : undefined;
  },

  async readRun(page) {
    const state = await page.locator('#state').innerText();
    // The first frame of its stream fills the page.
    if (!state) return undefined;
    const rows = (await page.locator('li').allInnerTexts()).map((row) => row.split(' '));
    return {
      status: STATUSES[state as keyof typeof STATUSES],
      approvalPending: await page.getByRole('button', { name: 'Approve' }).isVisible(),
      events: rows.map(([n, type = '']) => ({ seq: Number(n), type })),
      answers: await page.locator('q').allInnerTexts(),
    };
  },

  approve: (page) => page.getByRole('button', { name: 'Approve' }).click(),
  announces: (frame, id) => frame.includes(id),
};
