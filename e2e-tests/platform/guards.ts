import { expect, needs, test } from '../../fixtures/index.ts';
import { fails, says, verify } from './answers.ts';

const NEEDS = ['runs', 'guards', 'one-task'] as const;

export function guards(): void {
  test(
    'guards: a wrong command is refused, and changes nothing',
    needs(...NEEDS),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('one-task', { inputs: { name: 'Ada' } });
      const { tasks } = await orchestrator.iterate(run);
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
      const id = tasks[0]?.id ?? '';

      await verify(run).toRefuse('a result for a task that was never asked', ({ steps }, copy) =>
        steps?.post(copy, `${id}0`, says('early')),
      );
      for (const what of Object.keys((await orchestrator.platform()).guards ?? {}))
        await verify(run).toRefuse(what, (platform, copy) => platform.guards?.[what]?.(copy, id));
    },
  );

  test(
    'guards: a result is final, and a completed run stays completed',
    needs(...NEEDS),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('one-task');
      const { tasks } = await orchestrator.iterate(run);
      await verify(run).toStandStill();
      const id = tasks[0]?.id ?? '';
      await orchestrator.post(run, id, says('first'));
      await verify(run).toRefuse('a second result for a task', ({ steps }, copy) =>
        steps?.post(copy, id, says('second')),
      );

      await orchestrator.iterate(run);
      await verify(run).toBeReportedAs('completed');
      await verify(run).toStandStill();
      await verify(run).toRefuse('an error for a task of a completed run', ({ steps }, copy) =>
        steps?.post(copy, id, fails('late')),
      );
    },
  );

  test('guards: a failed run stays failed', needs(...NEEDS), async ({ orchestrator }) => {
    const run = await orchestrator.createRun('one-task');
    const { tasks } = await orchestrator.iterate(run);
    await orchestrator.drive(run, () => fails('No luck.'));

    await verify(run).toRefuse('a result for a task that has failed', ({ steps }, copy) =>
      steps?.post(copy, tasks[0]?.id ?? '', says('late')),
    );
    await expect(run).toHaveValidJournal({ endsIn: 'failed', timeout: 0 });
    await verify(run).toStandStill();
  });

  test(
    'guards: the platform does not go on with a damaged journal',
    needs('runs', 'guards', 'corruptions', 'approval'),
    async ({ orchestrator }) => {
      // It waits on an approval, so an iteration of the undamaged run has no reason to fail.
      const run = await orchestrator.createRun('approval');
      await orchestrator.drive(run, () => says('Hello.'));
      await expect(run).toStandStill();

      for (const kind of (await orchestrator.platform()).corruptions?.detectable ?? [])
        await verify(run).toRefuseDamage(kind);
    },
  );
}
