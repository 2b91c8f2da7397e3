import { needs, test } from '../../fixtures/index.ts';
import { fails, inTurn, says, verify } from './answers.ts';

const REASON = 'The tool "grep" failed:\n  no such file, «données.txt»';

export function errors(): void {
  for (const [title, inputs] of [
    ['a task that fails with an error that the process expects is tried again', { only: 'AgentError' }],
    ['a plain catch block gets the errors of its task, and nothing else', {}],
  ] as const) {
    test(`errors: ${title}`, needs('runs', 'retry'), async ({ orchestrator }) => {
      const run = await orchestrator.createRun('retry', { inputs });
      await orchestrator.drive(run, inTurn(fails(REASON), says('second time lucky')));

      await verify(run).toHaveOutput({ answer: 'second time lucky', errors: [REASON] });
      await verify(run).toHaveAsked(['Try it.', 'Try it.']);
      await verify(run).toHaveValidJournal({ endsIn: 'completed' });
    });
  }

  test(
    'errors: a task error that no branch catches fails the run',
    needs('runs', 'branches'),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('branches', {
        inputs: { branches: [['good'], ['bad', 'never']] },
      });
      await orchestrator.drive(run, ({ prompt }) => (prompt === 'bad' ? fails(REASON) : says('done')));

      await verify(run).toHaveFailedWith(REASON);
      await verify(run).toBeReportedAs('failed');
      await verify(run).toHaveAsked(['good', 'bad']);
      await verify(run).toHaveValidJournal();
    },
  );

  test('errors: a process that throws fails the run', needs('runs', 'crash'), async ({ orchestrator }) => {
    const run = await orchestrator.createRun('crash');
    await orchestrator.iterate(run);

    await verify(run).toHaveFailedWith('The process has a bug.');
    await verify(run).toBeReportedAs('failed');
    await verify(run).toHaveValidJournal();
  });

  test(
    'errors: a run goes on after a crash of the platform',
    needs('runs', 'crashes', 'one-task'),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);

      for (const crash of Object.keys((await orchestrator.platform()).crashes ?? {}))
        await verify(run).toSurvive(crash);
    },
  );

  test(
    'errors: the half answer of a cancelled turn is not taken for a result',
    needs('runs', 'retry', '@needs-mock-agent'),
    async ({ orchestrator, agent }) => {
      const run = await orchestrator.createRun('retry', { inputs: { only: 'AgentError' } });
      const report = await (await agent.start(run, { transcript: 'is-cancelled' })).finish();
      await orchestrator.drive(run, () => says('whole'));

      await verify(run).toHaveOutput({ answer: 'whole', errors: report.ok ? [] : [report.reason] });
    },
  );
}
