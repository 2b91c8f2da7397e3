import type { Page } from '@playwright/test';
import { z } from 'zod';
import { parseJson } from '../../drivers/support/json.ts';

const updateSchema = z.object({
  type: z.literal('update'),
  runId: z.string().optional(),
  runIds: z.array(z.string()).optional(),
});

/** Watches a page's server-sent events and document loads from outside, so the page runs as it would for a user. */
export class StreamLog {
  /** Document loads since `reset`. */
  loads = 0;
  readonly #lastUpdate = new Map<string, number>();

  static async attach(page: Page): Promise<StreamLog> {
    const log = new StreamLog();
    const session = await page.context().newCDPSession(page);
    session.on('Network.eventSourceMessageReceived', ({ data }) => {
      const update = parseJson(data, updateSchema);
      if (!update.ok) return;
      for (const id of [update.value.runId ?? [], update.value.runIds ?? []].flat())
        log.#lastUpdate.set(id, Date.now());
    });
    await session.send('Network.enable');
    page.on('domcontentloaded', () => log.loads++);
    return log;
  }

  reset(): void {
    this.loads = 0;
  }

  /** When the latest `update` frame that names the run arrived. */
  lastUpdateOf(runId: string): number | undefined {
    return this.#lastUpdate.get(runId);
  }
}
