import { expect, test, type Agent, type Orchestrator, type Surface } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

async function approveIn(surface: Surface, orchestrator: Orchestrator, agent: Agent): Promise<void> {
  const run = await orchestrator.createRun('approval');
  await agent.dispatch(run, { transcript: 'greets' });
  await expect(run).toHaveValidJournal({ endsIn: 'waiting' });

  await surface.open(run);
  await expect(surface).toShowStatus(run, 'waiting');
  await expect(surface).toHavePendingApproval(run);
  await surface.approve(run, 'Ship it');

  await orchestrator.iterate(run);
  await expect(run).toHaveValidJournal({ endsIn: 'completed' });
  await expect(run).toHaveOutput({ greeting: agent.answers[0], approved: true });
  await expect(surface).toHaveStreamed(run);
  await expect(surface).toShowStatus(run, 'completed');
  await expect(surface).not.toHavePendingApproval(run);
  await expect(surface).toShowEvents(run, ['EFFECT_RESOLVED', 'EFFECT_RESOLVED', 'RUN_COMPLETED']);
  await expect(surface).toMirrorJournal(run);
}

export function approval(): void {
  test(
    'approval: a breakpoint approved in the browser lets the run complete',
    { tag: TAGS.ui },
    ({ orchestrator, agent, observer }) => approveIn(observer, orchestrator, agent),
  );

  test(
    'approval in console-web lets the run complete',
    { tag: TAGS.consoleWeb },
    async ({ orchestrator, agent, consoleWeb }) => {
      if (!consoleWeb) throw new Error('This test needs consoleWeb in the config.');
      await approveIn(consoleWeb, orchestrator, agent);
    },
  );
}
