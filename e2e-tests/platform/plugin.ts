import { letHarnessDrive } from '../../drivers/lane/chain/plugin-run.ts';
import { expect, needs, test } from '../../fixtures/index.ts';

const answer = 'Hello from the harness';

export function plugin(): void {
  test(
    'plugin: the stop hook keeps the harness going until the run completes',
    needs('runs', 'one-task', '@needs-plugin'),
    async ({ _target }) => {
      const run = await letHarnessDrive(_target, { answer, installed: true });
      await expect(run).toHaveValidJournal({ endsIn: 'completed' });
      await expect(run).toHaveOutput({ greeting: answer });
    },
  );

  test(
    'plugin: without it, the same prompt leaves the run waiting',
    needs('runs', 'one-task', '@needs-plugin'),
    async ({ _target }) => {
      const run = await letHarnessDrive(_target, { answer, installed: false });
      await expect(run).toHaveValidJournal({ endsIn: 'waiting' });
    },
  );
}
