import { expect, needs, test } from '../../../fixtures/index.ts';

const CLUSTER = needs('@cluster');

export function approvals(): void {
  test(
    'gate: a gated dispatch asks, and starts only if it is approved',
    CLUSTER,
    async ({ cluster, kradle }) => {
      const [wanted, unwanted] = [
        await cluster.dispatch({ gated: true }),
        await cluster.dispatch({ gated: true }),
      ];
      await expect(wanted).toAwaitApproval();
      await kradle.open(wanted);
      await expect.soft(kradle).toMirrorRun(wanted);
      await expect.soft(kradle).toHavePendingApproval(wanted);

      await cluster.reject(unwanted);
      await expect(wanted).toAwaitApproval();
      await cluster.approve(wanted);
      await expect.soft(wanted).toHaveStarted();
      await expect(unwanted).toHaveStopped();
    },
  );

  test('decisions by API: each keeps its own answer, and is final', CLUSTER, async ({ cluster }) => {
    const run = await cluster.dispatch({ gated: true });
    const [given, refused] = [await cluster.requestApproval(run), await cluster.requestApproval(run)];
    await cluster.approve(given);
    await cluster.reject(refused);
    await expect.soft(given).toBeDecided({ approved: true });
    await expect.soft(refused).toBeDecided({ approved: false });

    await expect
      .soft(given)
      .toWithstand('a rejection after an approval', ({ approvals: api }, at) =>
        api?.reject?.(at, given.approval ?? ''),
      );
    await expect(refused).toWithstand('an approval after a rejection', ({ approvals: api }, at) =>
      api?.approve(at, refused.approval ?? ''),
    );
  });

  for (const [verb, approved, done] of [
    ['approve', true, 'given'],
    ['reject', false, 'refused'],
  ] as const) {
    test(
      `approval in the inbox: a pending one is shown, and can be ${done}`,
      CLUSTER,
      async ({ cluster, kradle }) => {
        const run = await cluster.requestApproval(await cluster.dispatch({ gated: true }));
        await kradle.pages.open(run);
        await expect(kradle.pages).toHavePendingApproval(run);
        await kradle.pages[verb](run);
        await expect.soft(run).toBeDecided({ approved, by: cluster.username });
        await expect(kradle).toShowDecision(run, { approved });
      },
    );
  }

  test(
    'approval in the board: a pending one is shown, and can be given or refused',
    CLUSTER,
    async ({ cluster, kradle: { board } }) => {
      const run = await cluster.dispatch({ gated: true });
      const [first, second] = [await cluster.requestApproval(run), await cluster.requestApproval(run)];
      await board.open(first);
      await expect.soft(board).toMirrorRun(first);
      await expect(board).toHavePendingApproval(first);
      await board.approve(first);
      await expect.soft(board).not.toHavePendingApproval(first);

      await expect(board).toHavePendingApproval(second);
      await board.reject(second);
      await expect(board).not.toHavePendingApproval(second);
    },
  );
}
