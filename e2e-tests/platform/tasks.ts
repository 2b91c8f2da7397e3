import { expect, needs, test } from '../../fixtures/index.ts';
import { inTurn, says, verify } from './answers.ts';

const BRANCHES = [
  ['x1', 'x2'],
  ['y1', 'y2'],
];

/** More than a command is likely to show by default, and enough work for two iterations to overlap. */
const MANY = Array.from({ length: 120 }, (_, index) => `Task ${index}`);

export function tasks(): void {
  for (const order of ['oldest', 'newest'] as const) {
    test(
      `tasks: each answer lands in its own branch, ${order} task first`,
      needs('runs', 'branches'),
      async ({ orchestrator }) => {
        const run = await orchestrator.createRun('branches', { inputs: { branches: BRANCHES } });
        await orchestrator.drive(run, ({ prompt = '' }) => says(`${prompt} done`), { order });

        await verify(run).toHaveOutput(BRANCHES.map((steps) => steps.map((step) => `${step} done`)));
        await verify(run).toHaveAsked(BRANCHES.flat());
        await verify(run).toHaveValidJournal({ endsIn: 'completed' });
      },
    );
  }

  test(
    'tasks: a branch goes on while another still waits',
    needs('runs', 'branches'),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('branches', {
        inputs: { branches: [['slow'], ['quick', 'next']] },
      });
      const { tasks: first } = await orchestrator.iterate(run);
      await verify(run).toWaitOn(['slow', 'quick']);
      await verify(run).toStandStill();

      for (const task of first) if (task.prompt === 'quick') await orchestrator.post(run, task, says('done'));
      await orchestrator.iterate(run);
      await verify(run).toWaitOn(['slow', 'next']);
      await verify(run).toBeReportedAs('waiting');
    },
  );

  test(
    'tasks: a loop asks the same thing anew in each round',
    needs('runs', 'loop'),
    async ({ orchestrator }) => {
      const answers = ['same', 'same', 'other', 'last but one', 'done'];
      const run = await orchestrator.createRun('loop');
      await orchestrator.drive(run, inTurn(says('same'), ...answers.slice(1).map(says)));

      await verify(run).toHaveOutput(answers);
      await verify(run).toHaveAsked(answers.map(() => 'Improve it.'));
      await verify(run).toHaveValidJournal({ endsIn: 'completed' });
      await verify(run).toBeDiscoveredBy(orchestrator);
    },
  );

  test(
    'tasks: two iterations at once ask for each of 120 tasks once, and every command lists them all',
    needs('runs', 'branches'),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('branches', {
        inputs: { branches: MANY.map((prompt) => [prompt]) },
      });
      const { steps } = await orchestrator.platform();
      // A platform may make the second one wait, or refuse it.
      await Promise.allSettled([steps?.iterate(run), steps?.iterate(run)]);
      await expect(run).toHaveValidJournal({ endsIn: 'waiting', timeout: 0 });

      await verify(run).toWaitOn(MANY);
      await verify(run).toStandStill();
      await verify(run).toBeDiscoveredBy(orchestrator);
    },
  );

  test(
    'tasks: two runs of one process never share an answer',
    needs('runs', 'branches'),
    async ({ orchestrator }) => {
      const inputs = { branches: [['same']] };
      const [one, other] = [
        await orchestrator.createRun('branches', { inputs }),
        await orchestrator.createRun('branches', { inputs }),
      ];
      await orchestrator.iterate(one);
      await orchestrator.drive(other, () => says('for the other'));
      await orchestrator.drive(one, () => says('for the one'));

      await verify(one).toHaveOutput([['for the one']]);
      await verify(other).toHaveOutput([['for the other']]);
    },
  );
}
