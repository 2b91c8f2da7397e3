import { expect, test } from '../../fixtures/index.ts';
import { TAGS } from '../../fixtures/lane-env.ts';

export function accessibility(): void {
  test(
    'accessibility: axe-core looks at the main views',
    { tag: TAGS.ui },
    async ({ orchestrator, surfaces, accessibility: options }) => {
      const run = await orchestrator.createRun('one-task');
      await orchestrator.iterate(run);
      await surfaces.openList();
      await expect(surfaces).toBeAccessible(options);
      await surfaces.open(run);
      await expect(surfaces).toBeAccessible(options);
    },
  );
}
