import { expect, test } from './fixtures.js';

test('a customer is greeted', async ({ customer, orchestrator, agent, observer }) => {
  const run = await orchestrator.createRun('one-task', { inputs: { name: customer } });
  await agent.dispatch(run, { transcript: 'greets' });
  await observer.open(run);

  await expect(run).toHaveValidJournal({ endsIn: 'completed' });
  await expect(observer).toShowText(run, customer);
  expect(agent.answers.join()).toBePolite();
});
