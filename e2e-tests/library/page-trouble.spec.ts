// What can happen to a page while it is being read.
import { test, type Page } from '@playwright/test';
import { expect, Observer } from '../../fixtures/index.ts';

const url = 'http://127.0.0.1/app';
const run = { id: 'r1' };
/** A failure that waited for this would end the test first. */
const NEVER = { timeout: 600_000 };
const RUN_PAGE =
  '<p data-testid="sse-status">Live</p><div data-testid="pipeline-view"><p data-testid="status-badge-waiting">waiting</p></div>';

async function opened(page: Page): Promise<Observer> {
  await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: RUN_PAGE }));
  const observer = new Observer(page, { url });
  await observer.open(run);
  return observer;
}

test('a reload fails the stream at once, also when it never ends', async ({ page }) => {
  const observer = await opened(page);
  await page.route('**/*', () => undefined);
  await Promise.all([page.waitForRequest('**/*'), page.evaluate(() => location.reload())]);
  await expect(expect(observer).toHaveStreamed(run, NEVER)).rejects.toThrow('loaded again 1 time');
});

test('a crashed tab fails at once, but a reload before it is named as the cause', async ({
  page,
  context,
}) => {
  const observer = await opened(page);
  await page.reload();
  const session = await context.newCDPSession(page);
  // The command gets no answer.
  session.send('Page.crash').catch(() => undefined);
  await page.waitForEvent('crash');
  await expect(expect(observer).toHaveStreamed(run, NEVER)).rejects.toThrow('loaded again 1 time');
  await expect(expect(observer).toShowStatus(run, 'waiting', NEVER)).rejects.toThrow(
    'The browser tab of observer crashed.',
  );
});
