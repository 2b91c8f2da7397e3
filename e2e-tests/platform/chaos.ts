import { expect, needs, test } from '../../fixtures/index.ts';

export function chaos(): void {
  test(
    'chaos: an agent killed mid-turn fails the run, visibly',
    needs('runs', 'ui', 'one-task'),
    async ({ orchestrator, agent, surfaces }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);
      await surfaces.open(run);

      const turn = await agent.start(run, { transcript: 'greets' });
      await turn.reached('mid-turn');
      await expect.soft(surfaces).toShowStatus(run, 'waiting');
      turn.kill();
      await turn.finish();

      await orchestrator.iterate(run);
      await expect.soft(run).toHaveValidJournal({ endsIn: 'failed' });
      await expect.soft(surfaces).toHaveStreamed(run);
      await expect.soft(surfaces).toShowStatus(run, 'failed');
      await expect.soft(surfaces).toMirrorJournal(run);
    },
  );

  // Asking for a page starts a browser, so a lane without the stage "ui" has a test of its own.
  test(
    'chaos: an agent killed mid-turn fails the run',
    needs('runs', '@needs-no-ui', 'one-task'),
    async ({ orchestrator, agent }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);
      const turn = await agent.start(run, { transcript: 'greets' });
      await turn.reached('mid-turn');
      turn.kill();
      await turn.finish();

      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'failed' });
    },
  );
}
