import { expect, needs, test } from '../../../fixtures/index.ts';

export function guards(): void {
  test(
    'wrong calls: none changes a run that waits for an approval',
    needs('@cluster'),
    async ({ cluster }) => {
      const { guards: calls = {} } = await cluster.platform();
      for (const [what, call] of Object.entries(calls)) {
        // A run for each, so that a call that gets through spoils no other.
        const run = await cluster.requestApproval(await cluster.dispatch({ gated: true }));
        await expect.soft(run).toWithstand(what, (_platform, at) => call(at, run.approval ?? ''));
      }
    },
  );
}
