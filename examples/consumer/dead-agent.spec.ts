import { expect, test } from 'platform-e2e';

test('a dead agent fails the run, visibly', async ({ orchestrator, agent, observer }) => {
  const run = await orchestrator.createRun('one-task');
  await observer.open(run);
  await agent.dispatch(run, { transcript: 'dies-mid-turn' });

  await expect(run).toHaveValidJournal({ endsIn: 'failed' });
  await expect(observer).toMirrorJournal(run);
});
