import { expect, needs, test } from '../../../fixtures/index.ts';

const CLUSTER = needs('@cluster');

export function access(): void {
  test('isolation: another org does not see the run', CLUSTER, async ({ cluster, kradle, kradleAs }) => {
    const run = await cluster.requestApproval(await cluster.dispatch({ gated: true }));
    await expect(kradle).toHideFromOrg(run, await kradleAs({ org: cluster.otherOrg }));
  });

  test('signed out: a visitor sees none of it', CLUSTER, async ({ cluster, kradle, kradleAs }) => {
    const run = await cluster.requestApproval(await cluster.dispatch({ gated: true }));
    await expect(kradle).toHideFromVisitor(run, await kradleAs('visitor'));
  });
}
