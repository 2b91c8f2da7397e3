import { requireSuiteStages } from '../../drivers/config/stages.ts';
import { expect, test } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

/** The other suites open a page, which starts a browser. These take their place where there is no stage "ui". */
export function withoutUi(): void {
  const details = { tag: TAGS.noUi };

  test(
    'happy path: a run goes from created to completed',
    details,
    async ({ orchestrator, agent, sandbox }) => {
      const file = 'greeting.txt';
      sandbox.allow(`project/${file}`);
      const run = await orchestrator.createRun('one-task', { inputs: { file } });
      await expect(run).toHaveValidJournal({ endsIn: 'created' });
      await expect(run).toBeDiscoveredBy(orchestrator);

      await agent.dispatch(run, { transcript: 'greets-in-a-file' });
      await expect(run).toHaveFile(file);
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect(run).toHaveOutput({ greeting: agent.answers[0] });
      await expect(run).toReplayDeterministically();
    },
  );

  test(
    'approval: a breakpoint approved by the CLI lets the run complete',
    details,
    async ({ orchestrator, agent }) => {
      const run = await orchestrator.createRun('approval');
      await agent.dispatch(run, { transcript: 'greets' });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });

      await orchestrator.approve(run);
      await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect(run).toHaveOutput({ greeting: agent.answers[0], approved: true });
    },
  );

  test('chaos: an agent killed mid-turn fails the run', details, async ({ orchestrator, agent }) => {
    const run = await orchestrator.createRun('one-task');
    await orchestrator.iterate(run);
    const turn = await agent.start(run, { transcript: 'greets' });
    await turn.reached('mid-turn');
    turn.kill();
    await turn.finish();

    await orchestrator.iterate(run);
    await expect(run).toHaveValidJournal({ endsIn: 'failed' });
  });

  // Without it, a lane with too few stages would only say that no test ran.
  test('the standard suites apply', { tag: TAGS.noRuns }, ({ _lane }) => requireSuiteStages(_lane.config));
}
