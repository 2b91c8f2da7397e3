import { surveyLedger } from '../../drivers/lane/chain/ledger.ts';
import { expect, test } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

export function ledger(): void {
  test(
    'ledger: which corruptions the platform refuses by itself',
    { tag: TAGS.ledger },
    async ({ orchestrator, agent }) => {
      // It waits on a breakpoint, so every command has work to do and none changes it.
      const run = await orchestrator.createRun('approval');
      await agent.dispatch(run, { transcript: 'greets' });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
      await surveyLedger(run);
    },
  );
}
