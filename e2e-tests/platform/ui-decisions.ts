import { expect, needs, test } from '../../fixtures/index.ts';

const inputs = { questions: ['Budget?', 'Legal?', 'Security?'], together: true };

export function uiDecisions(): void {
  test(
    'browser decisions: each approval of a run gets its own answer, which a reload keeps',
    needs('runs', '@ui.reject', 'approvals', 'rejections', 'reviews'),
    async ({ orchestrator, surfaces }) => {
      for (const ui of surfaces.taking('ui.reject').all) {
        const run = await orchestrator.createRun('reviews', { inputs });
        const { tasks } = await orchestrator.iterate(run);
        await orchestrator.reject(run, { task: tasks.find(({ prompt }) => prompt === 'Budget?') });
        await ui.open(run);

        await ui.approve(run, 'Safe, "as is" & 好', { question: 'Security?' });
        await ui.reload(run);
        await expect.soft(ui).toMirrorRun(run);
        await ui.reject(run, 'No: the licence is wrong.', { question: 'Legal?' });
        await expect.soft(ui).not.toHavePendingApproval(run);
      }
    },
  );
}
