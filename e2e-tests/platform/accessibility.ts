import { expect, needs, test } from '../../fixtures/index.ts';

export function accessibility(): void {
  test(
    'accessibility: axe-core looks at the main views',
    needs('runs', 'ui', 'one-task'),
    async ({ orchestrator, surfaces, accessibility: options }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);
      await surfaces.openList();
      await expect.soft(surfaces).toBeAccessible(options);
      await surfaces.open(run);
      await expect.soft(surfaces).toBeAccessible(options);
    },
  );
}
