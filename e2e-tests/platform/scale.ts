import { expect, needs, test } from '../../fixtures/index.ts';

const [RUNS, EVENTS] = [50, 200];

export function scale(): void {
  test(
    `scale: ${RUNS} runs and ${EVENTS} events are all found`,
    needs('runs', '@scale', 'fan-out', 'one-task'),
    async ({ orchestrator, agent, surfaces }) => {
      const topics = Array.from({ length: EVENTS - 2 }, (_, index) => `topic ${index + 1}`);
      const long = await orchestrator.createRun('fan-out', { inputs: { topics } });
      await orchestrator.iterate(long);
      await (await agent.start(long, { transcript: 'greets' })).finish();
      const runs = [long];
      while (runs.length < RUNS) runs.push(await orchestrator.createRun('one-task'));

      await surfaces.openList();
      for (const surface of surfaces.all)
        await expect
          .poll(async () => (await surface.readList()).sort())
          .toEqual(runs.map(({ id }) => id).sort());
      await expect(surfaces).toListRun(long);
      await surfaces.open(long);
      await expect(surfaces).toMirrorJournal(long);
    },
  );
}
