import { launch, readJournal } from 'platform-e2e/drivers';

const platform = await launch('platform.config.ts');
try {
  const run = await platform.orchestrator.createRun('one-task');
  await platform.agent.dispatch(run, { transcript: 'greets' });
  console.log((await readJournal(run.dir)).state);
} finally {
  await platform.close();
}
