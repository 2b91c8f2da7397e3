import { expect, needs, test } from '../../fixtures/index.ts';

// Only the first test lets an agent start. A gated run costs the cluster nothing.
export function cluster(): void {
  const details = needs('@cluster');

  test(
    'phases: a dispatched run is listed, and followed to its end',
    details,
    async ({ cluster: stack, clusterSurfaces: surfaces }) => {
      const run = await stack.dispatch();
      await surfaces.openList();
      await expect(surfaces).toListRun(run);
      await surfaces.open(run);
      await expect(surfaces).toMirrorRun(run);

      await stack.complete(run);
      await expect(surfaces).toHaveStreamed(run);
      await expect(surfaces).toShowStatus(run, 'completed');
      await expect(surfaces).toMirrorRun(run);
    },
  );

  test("detail: a run's own page renders", details, async ({ cluster: stack, kradle }) => {
    await expect(kradle).toRenderDetail(await stack.dispatch({ gated: true }));
  });

  for (const [place, surface] of [
    ['inbox', 'pages'],
    ['board', 'board'],
  ] as const) {
    test(
      `approval in the ${place}: a pending one is shown, and can be given`,
      details,
      async ({ cluster: stack, kradle }) => {
        const run = await stack.dispatch({ gated: true });
        await kradle.open(run);
        await expect(kradle).toMirrorRun(run);
        await expect(kradle).toHavePendingApproval(run);
        await kradle[surface].approve(run);
        await expect(kradle.board).not.toHavePendingApproval(run);
      },
    );
  }

  test(
    'isolation: another org does not see the run',
    details,
    async ({ cluster: stack, kradle, kradleAs }) => {
      const run = await stack.dispatch({ gated: true });
      await kradle.openList();
      await expect(kradle).toListRun(run);
      await expect(kradle).toHideFromOrg(run, await kradleAs({ org: stack.otherOrg }));
    },
  );

  test('signed out: a visitor sees none of it', details, async ({ cluster: stack, kradle, kradleAs }) => {
    await expect(kradle).toHideFromVisitor(await stack.dispatch({ gated: true }), await kradleAs('visitor'));
  });

  test(
    "accessibility: axe-core looks at the org's main views",
    details,
    async ({ cluster: stack, clusterSurfaces: surfaces, kradle, accessibility }) => {
      const run = await stack.dispatch({ gated: true });
      await surfaces.openList();
      await expect(surfaces).toBeAccessible(accessibility);
      await expect(kradle.pages).toHavePendingApproval(run);
      await expect(kradle.pages).toBeAccessible(accessibility);
    },
  );
}
