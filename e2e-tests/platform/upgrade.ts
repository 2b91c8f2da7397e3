import { expect, needs, test, type Orchestrator, type Run } from '../../fixtures/index.ts';
import { fails, inTurn, says, verify } from './answers.ts';

const NEEDS = ['runs', '@needs-upgrade'] as const;

/** Gives a run that waits on its first tasks, or that has ended without any. */
async function start(old: Orchestrator, process: string, inputs: object = {}): Promise<Run> {
  const run = await old.createRun(process, { inputs });
  await old.iterate(run);
  return run;
}

async function verifyFinished(run: Run, asked: string[], output: unknown): Promise<void> {
  await verify(run).toHaveAsked(asked);
  await verify(run).toHaveOutput(output);
  await verify(run).toHaveKeptHistory();
  await verify(run).toHaveValidJournal();
}

export function upgrade(): void {
  test(
    'upgrade: tasks that the old version handed out take their answers, and none is asked again',
    needs(...NEEDS, 'branches'),
    async ({ previous, orchestrator }) => {
      const old = await start(previous.orchestrator, 'branches', { branches: [['a'], ['b'], ['c']] });
      const [first, ...others] = await previous.orchestrator.pending(old);
      for (const task of others)
        await previous.orchestrator.post(old, task, says(`old ${task.prompt ?? ''}`));
      const run = await previous.handOver(old);

      await verify(run).toBeReportedAs('waiting');
      await verify(run).toWaitOn([first?.prompt ?? '']);
      await orchestrator.post(run, first ?? '', says('new'));
      await orchestrator.iterate(run);
      const answers = ['a', 'b', 'c'].map((prompt) => [prompt === first?.prompt ? 'new' : `old ${prompt}`]);
      await verifyFinished(run, ['a', 'b', 'c'], answers);
    },
  );

  test(
    'upgrade: a run that is half-way through goes on from there',
    needs(...NEEDS, 'retry'),
    async ({ previous, orchestrator }) => {
      const old = await start(previous.orchestrator, 'retry', { only: 'AgentError' });
      for (const task of await previous.orchestrator.pending(old))
        await previous.orchestrator.post(old, task, fails('old error'));
      const run = await previous.handOver(old);

      await orchestrator.drive(run, inTurn(fails('new error'), says('done')));
      const output = { answer: 'done', errors: ['old error', 'new error'] };
      await verifyFinished(run, ['Try it.', 'Try it.', 'Try it.'], output);
    },
  );

  test(
    'upgrade: a run that waits on an approval can be approved, and earlier decisions stand',
    needs(...NEEDS, 'approvals', 'rejections', 'reviews'),
    async ({ previous, orchestrator }) => {
      const questions = ['Merge?', 'Tag?', 'Deploy?'];
      const old = await start(previous.orchestrator, 'reviews', { questions });
      await previous.orchestrator.approve(old);
      await previous.orchestrator.reject(old, { comment: 'Not yet.' });
      await previous.orchestrator.iterate(old);
      const run = await previous.handOver(old);

      await verify(run).toBeReportedAs('waiting');
      await verify(run).toWaitOn(['Deploy?']);
      await verify(run).toStandStill();
      await orchestrator.approve(run);
      await orchestrator.iterate(run);
      const decisions = [{ approved: true }, { approved: false, comment: 'Not yet.' }, { approved: true }];
      await verifyFinished(run, questions, decisions);
    },
  );

  test(
    'upgrade: the answers that follow an approval keep their places',
    needs(...NEEDS, 'approvals', 'gated'),
    async ({ previous, orchestrator }) => {
      const old = await start(previous.orchestrator, 'gated', { prompts: ['a', 'b'] });
      await previous.orchestrator.approve(old);
      for (const task of (await previous.orchestrator.iterate(old)).tasks)
        await previous.orchestrator.post(old, task, says('old a'));
      const run = await previous.handOver(old);

      // An approval that is asked again must not hide what becomes of the answers.
      const { tasks } = await orchestrator.iterate(run);
      if (tasks.some(({ kind }) => kind === 'approval')) await orchestrator.approve(run);
      await orchestrator.drive(run, ({ prompt = '' }) => says(`new ${prompt}`));
      await verifyFinished(run, ['Start?', 'a', 'b'], ['old a', 'new b']);
    },
  );

  for (const [state, process] of [
    ['completed', 'one-task'],
    ['failed', 'crash'],
  ] as const) {
    test(
      `upgrade: a ${state} run stays as it was`,
      needs(...NEEDS, process),
      async ({ previous, orchestrator }) => {
        const old = await previous.orchestrator.createRun(process);
        await previous.orchestrator.drive(old, () => says('Hello.'));
        await expect(old).toHaveValidJournal({ endsIn: state });
        const run = await previous.handOver(old);

        await verify(run).toBeDiscoveredBy(orchestrator);
        await verify(run).toBeReportedAs(state);
        await orchestrator.iterate(run);
        await verify(run).toHaveKeptHistory();
      },
    );
  }

  test(
    "upgrade: the UIs show the old version's runs",
    needs(...NEEDS, 'ui', 'one-task', 'crash'),
    async ({ previous, surfaces }) => {
      const old = {
        waiting: await start(previous.orchestrator, 'one-task'),
        completed: await previous.orchestrator.createRun('one-task'),
        failed: await start(previous.orchestrator, 'crash'),
      };
      await previous.orchestrator.drive(old.completed, () => says('Hello.'));

      for (const state of ['waiting', 'completed', 'failed'] as const) {
        const run = await previous.handOver(old[state]);
        await surfaces.openList();
        await expect.soft(surfaces).toListAs(run, state);
        await surfaces.open(run);
        await expect.soft(surfaces).toMirrorRun(run);
        await verify(run).toHaveKeptHistory();
      }
    },
  );
}
