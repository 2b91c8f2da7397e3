import { expect, needs, test } from '../../fixtures/index.ts';

const RUNS = 60;

export function uiList(): void {
  test(
    `list: the newest of ${RUNS} runs are found with their true status, and a crashed one says why`,
    needs('runs', '@ui.list-status', 'one-task', 'echo', 'crash'),
    async ({ orchestrator, surfaces }) => {
      const uis = surfaces.taking('ui.list-status');
      const [first, platform] = [await orchestrator.createRun('one-task'), await orchestrator.platform()];
      for (let count = 2; count <= RUNS - 3; count++)
        if (platform.duplicate) await platform.duplicate(first, `${first.id}-${count}`);
        else await orchestrator.createRun('one-task');
      const completed = await orchestrator.createRun('echo');
      const crashed = await orchestrator.createRun('crash');
      const newest = await orchestrator.createRun('one-task');
      for (const run of [completed, crashed, newest]) await orchestrator.iterate(run);

      await uis.openList();
      await expect.soft(uis).toListAs(newest, 'waiting');
      await expect.soft(uis).toListAs(completed, 'completed');
      await expect.soft(uis).toListAs(crashed, 'failed');
      await uis.open(crashed);
      await expect.soft(uis).toShowStatus(crashed, 'failed');
      await expect.soft(uis).toShowText(crashed, 'The process has a bug.');
    },
  );
}
