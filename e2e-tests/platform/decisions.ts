import { needs, test } from '../../fixtures/index.ts';
import { verify } from './answers.ts';

const NEEDS = ['runs', 'approvals', 'rejections', 'reviews'] as const;
const YES = { approved: true, comment: 'Fine, "as is" & 好' };
const NO = { approved: false, comment: 'No.\nThe tests are red.' };

export function decisions(): void {
  test(
    'decisions: each approval of a run is asked in turn, and gets its own answer',
    needs(...NEEDS),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('reviews', {
        inputs: { questions: ['Merge?', 'Deploy?', 'Deploy?'] },
      });
      await orchestrator.iterate(run);
      await verify(run).toWaitOn(['Merge?']);
      await orchestrator.approve(run, YES);
      await orchestrator.reject(run, NO);
      await orchestrator.approve(run);
      await orchestrator.iterate(run);

      await verify(run).toHaveDecision('Merge?', YES);
      await verify(run).toHaveDecision('Deploy?', NO);
      await verify(run).toHaveOutput([YES, NO, { approved: true }]);
      await verify(run).toHaveValidJournal({ endsIn: 'completed' });
    },
  );

  test(
    'decisions: approvals that wait together can be decided in any order',
    needs(...NEEDS),
    async ({ orchestrator }) => {
      const questions = ['Legal?', 'Security?'];
      const run = await orchestrator.createRun('reviews', { inputs: { questions, together: true } });
      const { tasks } = await orchestrator.iterate(run);
      await orchestrator.reject(run, { ...NO, task: tasks.find(({ prompt }) => prompt === 'Security?') });
      await orchestrator.iterate(run);
      await verify(run).toWaitOn(['Legal?']);
      await orchestrator.approve(run, YES);
      await orchestrator.iterate(run);

      await verify(run).toHaveOutput([YES, NO]);
      await verify(run).toHaveAsked(questions);
    },
  );

  test(
    'decisions: a second decision is refused, and the first stands',
    needs(...NEEDS, 'guards'),
    async ({ orchestrator }) => {
      const run = await orchestrator.createRun('reviews', { inputs: { questions: ['Deploy?'] } });
      const { tasks } = await orchestrator.iterate(run);
      await orchestrator.reject(run);

      for (const { id } of tasks)
        await verify(run).toRefuse('an approval after a rejection', ({ approvals }, copy) =>
          approvals?.approve(copy, id),
        );
    },
  );
}
