import { expect, needs, test } from '../../fixtures/index.ts';

export function uiServers(): void {
  test(
    "servers: a UI's command ends on SIGTERM, and reports a port that is taken",
    needs('runs', 'ui', 'one-task'),
    async ({ orchestrator, surfaces }) => {
      await orchestrator.createRun('one-task');
      await expect.soft(surfaces).toShutDown();
      await expect.soft(surfaces).toReportTakenPort();
    },
  );
}
