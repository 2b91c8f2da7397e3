import { expect, needs, test, type ClusterRun } from '../../../fixtures/index.ts';

const CLUSTER = needs('@cluster');
/** More than the first page of most lists. */
const MANY = 60;

export function runs(): void {
  test(
    'phases: a dispatched run is listed, and followed to its end',
    CLUSTER,
    async ({ cluster, clusterSurfaces: surfaces }) => {
      const run = await cluster.dispatch();
      await expect.soft(run).toHaveStarted();
      await surfaces.openList();
      await expect(surfaces).toListRun(run);
      await surfaces.open(run);
      await expect.soft(surfaces).toMirrorRun(run);

      await cluster.complete(run);
      await expect(surfaces).toHaveStreamed(run);
      await expect(surfaces).toShowStatus(run, 'completed');
      await expect(surfaces).toMirrorRun(run);
    },
  );

  test('new run: it appears on the open board and the open list', CLUSTER, async ({ cluster, kradle }) => {
    await kradle.openList();
    await expect(kradle).toListNewRun(await cluster.dispatch({ gated: true }));
  });

  test("detail: a run's own page renders, and follows the run", CLUSTER, async ({ cluster, kradle }) => {
    const run = await cluster.dispatch({ gated: true });
    await expect(kradle).toRenderDetail(run);
    await cluster.cancel(run);
    await expect(kradle).toRenderDetail(run);
  });

  test(`many runs: each of ${MANY} can be found, the newest too`, CLUSTER, async ({ cluster, kradle }) => {
    const all: ClusterRun[] = [];
    while (all.length < MANY) all.push(await cluster.dispatch({ gated: true }));
    await expect.soft(kradle.pages).toListEveryRun(all);
    await kradle.board.openList();
    await expect(kradle.board).toListEveryRun(all);
  });

  test(
    "accessibility: axe-core looks at the org's main views",
    CLUSTER,
    async ({ cluster, clusterSurfaces: surfaces, kradle, accessibility }) => {
      const run = await cluster.requestApproval(await cluster.dispatch({ gated: true }));
      await surfaces.openList();
      await expect(kradle).toListRun(run);
      await expect.soft(surfaces).toBeAccessible(accessibility);
      await expect(kradle.pages).toHavePendingApproval(run);
      await expect(kradle.pages).toBeAccessible(accessibility);
    },
  );
}
