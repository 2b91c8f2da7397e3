// What can happen to a page while it is being read.
import { test, type Page } from '@playwright/test';
import { silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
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

test('a read that is under way ends when its tab crashes', async ({ page, context }) => {
  const { watch } = await opened(page);
  const reading = watch.evaluate('console.log("reading"); new Promise(() => {})');
  const ended = expect(reading).rejects.toThrow('could not be read');
  await page.waitForEvent('console');
  (await context.newCDPSession(page)).send('Page.crash').catch(() => undefined);
  await ended;
});

test('a long list is read in time in a tab behind another', async ({ page, context }) => {
  const observer = new Observer(page, { url });
  await context.newPage();
  const cards = Array.from(
    { length: 40 },
    (_, id) => `<p data-testid="kanban-card" data-run-id="${id}">Run</p>`,
  );
  // At one frame a second, scrolling through this would outlast the test.
  await page.setContent(`<div style="height: 40px; overflow: auto">${cards.join('')}</div>`);
  expect(await observer.readList()).toHaveLength(40);
});

test('a frozen page is named as such, also under .not', async ({ page }) => {
  await opened(page);
  const observer = new Observer(page, { url, timeoutMs: 200 });
  const freezing = page.waitForEvent('console');
  // The call never returns.
  page.evaluate('console.log("freezing"); for (;;);').catch(() => undefined);
  await freezing;
  const asked = [
    expect(observer).toShowStatus(run, 'waiting', NEVER),
    expect(observer).not.toShowStatus(run, 'failed', NEVER),
    expect(observer).toMirrorRun(run, NEVER),
    expect(observer).toBeAccessible(),
    observer.approve(run),
  ];
  await Promise.all(asked.map((one) => expect(one).rejects.toThrow('The page of observer is frozen')));
});

test('an error that the page draws over is a warning every time, and one that stays fails', async ({
  page,
}) => {
  const error = '<p data-testid="run-error-message">Run not found</p>';
  // As React does, it draws in slices of work, and is not idle between them.
  const drawing = `<script>
    const { port1, port2 } = new MessageChannel();
    let slices = 100;
    port1.onmessage = () => {
      for (const end = performance.now() + 5; performance.now() < end; );
      if (slices--) port2.postMessage(0);
      else document.body.innerHTML = ${JSON.stringify(RUN_PAGE)};
    };
    port2.postMessage(0);
  </script>`;
  let body = error + drawing;
  await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body }));
  const warnings: string[] = [];
  const tracer: Tracer = {
    ...silentTracer,
    record: (result) => void warnings.push(...(result.warnings ?? [])),
  };
  const observer = new Observer(page, { url, tracer });
  await observer.open(run);
  body = RUN_PAGE;
  await observer.open(run);
  expect(warnings).toEqual(['observer flashed an error as it opened the run: "Run not found".']);

  body = error;
  await expect(observer.open(run)).rejects.toThrow(
    'shows an error page in place of /app/runs/r1: "Run not found"',
  );
});
