import { surveyCorruptions } from '../../drivers/lane/chain/corruptions.ts';
import { expect, needs, test } from '../../fixtures/index.ts';

export function corruptions(): void {
  test(
    'corruptions: which of them the platform refuses by itself',
    needs('runs', 'corruptions', 'approval', '@corruptions', '@ledger'),
    async ({ orchestrator, agent }) => {
      // It waits on a breakpoint, so every command has work to do and none changes it.
      const run = await orchestrator.createRun('approval');
      await agent.dispatch(run, { transcript: 'greets' });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
      await surveyCorruptions(run);
    },
  );
}
