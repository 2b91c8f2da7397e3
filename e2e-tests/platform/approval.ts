import { journalOf } from '../../drivers/lane/chain/journal-of.ts';
import { expect, test, type Agent, type Orchestrator, type Run, type Surface } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

/** Another format has names of its own. */
async function closingEvents(run: Run): Promise<[string, ...string[]]> {
  if (!run.target.config.journal.reader) return ['EFFECT_RESOLVED', 'EFFECT_RESOLVED', 'RUN_COMPLETED'];
  const [first = '', ...others] = (await journalOf(run)).events.slice(-3).map(({ type }) => type);
  return [first, ...others];
}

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
  await expect(run).toHaveOutput({ greeting: agent.answers.at(-1), approved: true });
  await expect(surface).toHaveStreamed(run);
  await expect(surface).toShowStatus(run, 'completed');
  await expect(surface).not.toHavePendingApproval(run);
  await expect(surface).toShowEvents(run, await closingEvents(run));
  await expect(surface).toMirrorJournal(run);
}

export function approval(): void {
  test(
    'approval: a breakpoint approved in the browser lets the run complete',
    { tag: TAGS.observer },
    ({ orchestrator, agent, observer }) => approveIn(observer, orchestrator, agent),
  );

  test(
    "approval: a breakpoint approved in the config's own UIs lets the run complete",
    { tag: TAGS.ownSurfaces },
    async ({ orchestrator, agent, ownSurfaces }) => {
      for (const surface of Object.values(ownSurfaces)) await approveIn(surface, orchestrator, agent);
    },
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
