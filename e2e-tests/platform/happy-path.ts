import { expect, test } from '../../fixtures/index.ts';

export function happyPath(): void {
  test('happy path: a run goes from created to completed, visibly', async ({
    orchestrator,
    agent,
    observer,
    sandbox,
  }) => {
    const file = 'greeting.txt';
    sandbox.allow(`project/${file}`);
    // Quotes, markup and shell syntax must reach the agent as they are.
    const run = await orchestrator.createRun('one-task', {
      inputs: { name: `"wörld" & <friends> $HOME`, file },
    });
    await expect(run).toHaveValidJournal({ endsIn: 'created' });
    await expect(run).toBeDiscoveredBy(orchestrator);

    await observer.openBoard();
    await expect(run).toBeDiscoveredBy(observer);
    await expect(observer).toListRun(run);
    await observer.open(run);
    await expect(observer).toShowStatus(run, 'pending');
    await expect(observer).toMirrorJournal(run);

    // The run stands still between these steps, so the page has to show each of them.
    const expectOnPage = async (status: 'pending' | 'waiting' | 'completed'): Promise<void> => {
      await expect(observer).toHaveStreamed(run);
      await expect(observer).toShowStatus(run, status);
      await expect(observer).toMirrorJournal(run);
    };

    await orchestrator.iterate(run);
    await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
    await expectOnPage('waiting');

    const turn = await agent.start(run, { transcript: 'greets-in-a-file' });
    await turn.finish();
    await expect(run).toHaveFile(file);
    await expectOnPage('pending');

    await orchestrator.iterate(run);
    await expect(run).toHaveValidJournal({ endsIn: 'completed' });
    await expect(run).toHaveOutput({ greeting: agent.answers[0] });
    await expectOnPage('completed');
    await expect(run).toReplayDeterministically();
  });
}
