import { expect, needs, test } from '../../fixtures/index.ts';

export function replay(): void {
  test(
    'replay: the journal alone decides where a run stands',
    needs('runs', 'approvals', 'fan-out'),
    async ({ orchestrator, agent }) => {
      const inputs = { topics: ['cats', 'dogs'] };
      const run = await orchestrator.createRun('fan-out', { inputs });
      await agent.dispatch(run, { transcript: 'greets' });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
      await expect.soft(run).toReplayDeterministically();

      const twin = await orchestrator.createRun('fan-out', { inputs });
      await agent.dispatch(twin, { transcript: 'greets' });
      await expect.soft(twin).toMatchRun(run);

      await orchestrator.approve(run);
      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect.soft(run).toHaveOutput({ notes: agent.answers.slice(0, 2), approved: true });
      await expect.soft(run).toReplayDeterministically();
      if (run.target.config.goldens.dir) await expect.soft(run).toMatchGolden('fan-out');
    },
  );
}
