import { expect, test } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

export function chaos(): void {
  test(
    'chaos: an agent killed mid-turn fails the run, visibly',
    { tag: TAGS.ui },
    async ({ orchestrator, agent, surfaces }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);
      await surfaces.open(run);

      const turn = await agent.start(run, { transcript: 'greets' });
      await turn.reached('mid-turn');
      await expect(surfaces).toShowStatus(run, 'waiting');
      turn.kill();
      await turn.finish();

      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'failed' });
      await expect(surfaces).toHaveStreamed(run);
      await expect(surfaces).toShowStatus(run, 'failed');
      await expect(surfaces).toMirrorJournal(run);
    },
  );
}
