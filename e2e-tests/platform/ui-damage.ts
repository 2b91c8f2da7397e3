import { expect, needs, test, type Run } from '../../fixtures/index.ts';

/** A lost event and half an event, which a reader sees without checking any sum. */
const PLAIN = ['drop', 'truncate'];

export function uiDamage(): void {
  test(
    'damage: a damaged journal does not look healthy, and spoils no other run',
    needs('runs', '@ui.damage', 'corruptions', 'echo'),
    async ({ orchestrator, surfaces }) => {
      const uis = surfaces.taking('ui.damage');
      const { corruptions } = await orchestrator.platform();
      const kinds = corruptions?.detectable ?? [];
      const plain = kinds.filter((kind) => PLAIN.includes(kind));
      const damaged: Run[] = [];
      for (const kind of plain.length > 0 ? plain : kinds) {
        const run = await orchestrator.createRun('echo');
        await orchestrator.iterate(run);
        await corruptions?.apply(run, kind);
        damaged.push(run);
      }
      const whole = await orchestrator.createRun('echo');

      await uis.openList();
      await expect.soft(uis).toListRun(whole);
      for (const run of damaged) await expect.soft(uis).toShowDamage(run);
    },
  );
}
