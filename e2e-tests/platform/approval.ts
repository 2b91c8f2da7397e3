import { expect, needs, test, type Agent, type Orchestrator, type Surface } from '../../fixtures/index.ts';

const NEEDS = ['runs', 'approvals', 'approval'] as const;

async function approveIn(surface: Surface, orchestrator: Orchestrator, agent: Agent): Promise<void> {
  const run = await orchestrator.createRun('approval');
  await agent.dispatch(run, { transcript: 'greets' });
  await expect(run).toHaveValidJournal({ endsIn: 'waiting' });

  await surface.open(run);
  await expect(surface).toShowStatus(run, 'waiting');
  await expect(surface).toHavePendingApproval(run);
  await (surface.cannot['ui.approve'] ? orchestrator.approve(run) : surface.approve(run, 'Ship it'));

  await orchestrator.iterate(run);
  await expect(run).toHaveValidJournal({ endsIn: 'completed' });
  await expect.soft(run).toHaveOutput({ greeting: agent.answers.at(-1), approved: true });
  await expect.soft(surface).toHaveStreamed(run);
  await expect(surface).toShowStatus(run, 'completed');
  await expect(surface).not.toHavePendingApproval(run);
  const [first, ...others] = ((await orchestrator.record(run)).events ?? [])
    .slice(-4)
    .map(({ type }) => type);
  if (first) await expect.soft(surface).toShowEvents(run, [first, ...others]);
  await expect(surface).toMirrorJournal(run);
}

export function approval(): void {
  test(
    'approval: a breakpoint approved in the browser lets the run complete',
    needs(...NEEDS, '@needs-observer'),
    ({ orchestrator, agent, observer }) => approveIn(observer, orchestrator, agent),
  );

  test(
    "approval: a breakpoint approved in the config's own UIs lets the run complete",
    needs(...NEEDS, '@needs-own-surfaces'),
    async ({ orchestrator, agent, ownSurfaces }) => {
      for (const surface of Object.values(ownSurfaces)) await approveIn(surface, orchestrator, agent);
    },
  );

  test(
    'approval in console-web lets the run complete',
    needs(...NEEDS, '@console-web'),
    async ({ orchestrator, agent, consoleWeb }) => {
      if (!consoleWeb) throw new Error('This test needs consoleWeb in the config.');
      await approveIn(consoleWeb, orchestrator, agent);
    },
  );

  // Asking for a page starts a browser, so a lane without the stage "ui" has a test of its own.
  test(
    'approval: a breakpoint approved by the CLI lets the run complete',
    needs('runs', '@needs-no-ui', 'approvals', 'approval'),
    async ({ orchestrator, agent }) => {
      const run = await orchestrator.createRun('approval');
      await agent.dispatch(run, { transcript: 'greets' });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });

      await orchestrator.approve(run);
      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect.soft(run).toHaveOutput({ greeting: agent.answers[0], approved: true });
    },
  );
}
