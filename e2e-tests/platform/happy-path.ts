import { expect, needs, test } from '../../fixtures/index.ts';
import { expectedGreeting } from './greeting.ts';

/** Quotes, markup, shell syntax and any script must reach the agent and the pages as they are. */
const NAME = `"wörld" & <b>友達</b> $HOME`;

export function happyPath(): void {
  test(
    'happy path: a run goes from created to completed, visibly',
    needs('runs', 'ui', 'one-task'),
    async ({ orchestrator, agent, observer, surfaces, sandbox }) => {
      const file = 'greeting.txt';
      sandbox.allow(`project/${file}`);
      const run = await orchestrator.createRun('one-task', { inputs: { name: NAME, file } });
      await expect(run).toHaveValidJournal({ endsIn: 'created' });
      await expect.soft(run).toBeDiscoveredBy(orchestrator);

      await surfaces.openList();
      if (surfaces.all.includes(observer)) await expect.soft(run).toBeDiscoveredBy(observer);
      await expect.soft(surfaces).toListRun(run);
      await surfaces.open(run);
      await expect(surfaces).toShowStatus(run, 'pending');
      await expect(surfaces).toMirrorJournal(run);

      // The run stands still between these steps, so the pages have to show each of them.
      const expectOnPages = async (status: 'pending' | 'waiting' | 'completed'): Promise<void> => {
        await expect.soft(surfaces).toHaveStreamed(run);
        await expect(surfaces).toShowStatus(run, status);
        await expect(surfaces).toMirrorJournal(run);
      };

      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
      await expectOnPages('waiting');
      await expect.soft(surfaces).toShowText(run, NAME);

      const turn = await agent.start(run, { transcript: 'greets-in-a-file' });
      await turn.finish();
      await expect.soft(run).toHaveFile(file, expectedGreeting(run));
      await expectOnPages('pending');

      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect.soft(run).toHaveOutput({ greeting: agent.answers[0] });
      await expectOnPages('completed');
      await expect.soft(run).toReplayDeterministically();
    },
  );

  // Asking for a page starts a browser, so a lane without the stage "ui" has a test of its own.
  test(
    'happy path: a run goes from created to completed',
    needs('runs', '@needs-no-ui', 'one-task'),
    async ({ orchestrator, agent, sandbox }) => {
      const file = 'greeting.txt';
      sandbox.allow(`project/${file}`);
      const run = await orchestrator.createRun('one-task', { inputs: { file } });
      await expect(run).toHaveValidJournal({ endsIn: 'created' });
      await expect.soft(run).toBeDiscoveredBy(orchestrator);

      await agent.dispatch(run, { transcript: 'greets-in-a-file' });
      await expect.soft(run).toHaveFile(file, expectedGreeting(run));
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect.soft(run).toHaveOutput({ greeting: agent.answers[0] });
      await expect.soft(run).toReplayDeterministically();
    },
  );
}
