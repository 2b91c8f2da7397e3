import { expect, needs, test } from '../../fixtures/index.ts';
import { says } from './answers.ts';

export function uiLive(): void {
  test(
    'live: a run that is created while the page is open streams, and joins the list',
    needs('runs', '@ui.new-run', 'one-task'),
    async ({ orchestrator, surfaces }) => {
      const uis = surfaces.taking('ui.new-run');
      await orchestrator.createRun('one-task');
      await uis.openList();

      const followed = await orchestrator.createRun('one-task');
      await uis.open(followed);
      await orchestrator.iterate(followed);
      await expect.soft(uis).toHaveStreamed(followed);

      await uis.openList();
      await expect.soft(uis).toListNewRun(await orchestrator.createRun('one-task'));
    },
  );

  test(
    'live: an open page recovers when its server restarts',
    needs('runs', '@ui.recovery', 'one-task'),
    async ({ orchestrator, surfaces }) => {
      const uis = surfaces.taking('ui.recovery');
      const run = await orchestrator.createRun('one-task');
      await uis.open(run);

      // It has to show what it missed, and then what happens next.
      await uis.restart(() => orchestrator.iterate(run));
      await expect(uis).toCatchUp(run);
      await orchestrator.drive(run, () => says('Back again.'));
      await expect(uis).toCatchUp(run);
    },
  );
}
