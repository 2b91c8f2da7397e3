import { expect, test } from 'platform-e2e';

test('two workers each get their own task', async ({ orchestrator, agent }) => {
  const run = await orchestrator.createRun('job', { inputs: ['Name a cat.', 'Name a dog.'] });
  const [cat, dog] = await Promise.all([agent.start(run), agent.start(run)]);
  expect([cat.task.prompt, dog.task.prompt]).toEqual(['Name a cat.', 'Name a dog.']);

  await dog.finish();
  await cat.finish();
  await orchestrator.iterate(run);
  await expect(run).toHaveValidJournal({ endsIn: 'completed' });
  await expect(run).toHaveOutput(agent.answers.map((text) => ({ text })));
  await expect(run).toReplayDeterministically();
});

test('a job from the command line fails when its agent dies', async ({ cli, orchestrator, agent }) => {
  const id = await cli.text('jobq', ['add', 'Count to three.', 'Count to four.']);
  const run = await orchestrator.adoptRun(id.trim());
  await orchestrator.iterate(run);

  await agent.start(run, { task: `${run.id}.2`, transcript: 'dies-mid-turn' }).then((turn) => turn.finish());
  await orchestrator.post(run, `${run.id}.1`, { status: 'ok', value: [1, 2, 3] });
  await orchestrator.iterate(run);
  await expect(run).toHaveValidJournal({ endsIn: 'failed' });
  expect((await orchestrator.record(run)).tasks).toMatchObject([{ value: [1, 2, 3] }, { status: 'error' }]);
});
