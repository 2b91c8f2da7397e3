import { expect, test } from '../../fixtures/index.ts';

export function approval(): void {
  test('approval: a breakpoint approved in the browser lets the run complete', async ({
    orchestrator,
    agent,
    observer,
  }) => {
    const run = await orchestrator.createRun('approval');
    await agent.dispatch(run, { transcript: 'greets' });
    await expect(run).toHaveValidJournal({ endsIn: 'waiting' });

    await observer.open(run);
    await expect(observer).toShowStatus(run, 'waiting');
    await observer.approve(run, 'Ship it');

    await orchestrator.iterate(run);
    await expect(run).toHaveValidJournal({ endsIn: 'completed' });
    await expect(run).toHaveOutput({ greeting: agent.answers[0], approved: true });
    await expect(observer).toHaveStreamed(run);
    await expect(observer).toShowStatus(run, 'completed');
    await expect(observer).toMirrorJournal(run);
  });
}
