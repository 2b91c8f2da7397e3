import { expect, test } from '../../fixtures/index.ts';

export function chaos(): void {
  test('chaos: an agent killed mid-turn fails the run, visibly', async ({
    orchestrator,
    agent,
    observer,
  }) => {
    const run = await orchestrator.createRun('one-task');
    await orchestrator.iterate(run);
    await observer.open(run);

    const turn = await agent.start(run, { transcript: 'greets' });
    await turn.reached('mid-turn');
    await expect(observer).toShowStatus(run, 'waiting');
    turn.kill();
    await turn.finish();

    await orchestrator.iterate(run);
    await expect(run).toHaveValidJournal({ endsIn: 'failed' });
    await expect(observer).toHaveStreamed(run);
    await expect(observer).toShowStatus(run, 'failed');
    await expect(observer).toMirrorJournal(run);
  });
}
