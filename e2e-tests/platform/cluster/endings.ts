import { expect, needs, test } from '../../../fixtures/index.ts';

/** The cluster's own agent could end the run first. */
const PLAYS_THE_AGENT = needs('@cluster', '@needs-callback');

export function endings(): void {
  test(
    'endings: a failed run keeps its reason, and looks failed',
    PLAYS_THE_AGENT,
    async ({ cluster, clusterSurfaces: surfaces }) => {
      const run = await cluster.dispatch();
      await cluster.fail(run, 'The "build" step failed:\n<stderr> 好');
      await surfaces.open(run);
      await expect(surfaces).toMirrorRun(run);
    },
  );

  test('endings: a cancel stops the agent, and is final', PLAYS_THE_AGENT, async ({ cluster }) => {
    const run = await cluster.dispatch();
    await expect(run).toHaveStarted();
    await cluster.cancel(run);
    await expect.soft(run).toHaveStopped();
    await expect(run).toWithstand('a late result', ({ completion }, ended) => completion?.request(ended));
  });

  test('endings: a completed run stays completed', PLAYS_THE_AGENT, async ({ cluster }) => {
    const [first, second] = [await cluster.dispatch(), await cluster.dispatch()];
    await cluster.complete(first);
    await cluster.complete(second);
    await expect.soft(first).toWithstand('a late cancel', ({ completion }, run) => completion?.cancel(run));
    await expect(second).toWithstand('a late failure', ({ completion }, run) =>
      completion?.fail(run, 'Late.'),
    );
  });

  test(
    'buttons: a run can be cancelled and then deleted in the list',
    needs('@cluster'),
    async ({ cluster, kradle: { pages } }) => {
      const run = await cluster.dispatch({ gated: true });
      await pages.cancel(run);
      await expect(pages).toMirrorRun(run);
      await pages.delete(run);
    },
  );
}
