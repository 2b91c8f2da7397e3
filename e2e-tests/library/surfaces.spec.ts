// The library in a plain Playwright test: a page and a URL, with no lane. Each page is served by a route.
import { test, type Page } from '@playwright/test';
import { silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
import { ConsoleWeb, expect, KradleWeb, Observer, Surfaces } from '../../fixtures/index.ts';

const url = 'http://127.0.0.1/app';
const run = { id: 'r1' };
const ONCE = { timeout: 0 };
/** A failure that waited for this would end the test first. */
const NEVER = { timeout: 600_000 };

const serve = (page: Page, body: string): Promise<unknown> =>
  page.route('**/*', (route) => route.fulfill({ contentType: 'text/html; charset=utf-8', body }));
const board = (...ids: string[]): string =>
  `<div data-testid="kanban-column-cards-done">Done ${ids.map((id) => `<p data-testid="kanban-card" data-run-id="${id}">${id}</p>`).join('')}</div>`;
const RUN_PAGE =
  '<p data-testid="sse-status">Live</p><div data-testid="pipeline-view"><p data-testid="status-badge-waiting">waiting</p></div>';

test('a matcher retries, and honours .not', async ({ page }) => {
  await serve(page, board('r2'));
  const observer = new Observer(page, { url });
  await observer.openList();
  await expect(observer).not.toListRun(run);
  await expect(expect(observer).toListRun(run, ONCE)).rejects.toThrow('observer does not list the run r1');
  await Promise.all([expect(observer).toListRun(run), page.setContent(board('r1'))]);
  await expect(expect(observer).not.toListRun(run, ONCE)).rejects.toThrow('observer lists the run');
});

test('an absence does not count on a page that shows no list, nor on one of two surfaces', async ({
  page,
  context,
}) => {
  const [empty, other] = [new Observer(page, { url }), new Observer(await context.newPage(), { url })];
  await expect(expect(empty).not.toListRun(run, ONCE)).rejects.toThrow('shows no board of runs');
  await Promise.all([page.setContent(board()), other.page.setContent(board('r1'))]);
  await expect(expect(new Surfaces(empty, other)).not.toListRun(run, ONCE)).rejects.toThrow('lists the run');
  await expect(expect(new Surfaces(other, empty)).toListRun(run, ONCE)).rejects.toThrow('does not list');
});

test('an error page and an uncaught error fail at once, also under .not', async ({ page }) => {
  await serve(page, RUN_PAGE);
  const warnings: string[] = [];
  const tracer: Tracer = { ...silentTracer, record: (result) => warnings.push(...(result.warnings ?? [])) };
  const [strict, lenient] = [
    new Observer(page, { url }),
    new Observer(page, { url, ignorePageErrors: ['^Known'], tracer }),
  ];
  await strict.open(run);
  await Promise.all([
    page.waitForEvent('pageerror'),
    page.evaluate(() => reportError(new Error('Known bug'))),
  ]);
  await expect(expect(strict).not.toShowStatus(run, 'failed', NEVER)).rejects.toThrow(
    'uncaught error: "Known bug"',
  );
  await expect(lenient).toShowStatus(run, 'waiting');
  await page.setContent('<div><h2>Something went wrong</h2><p>x is not defined</p></div>');
  await expect(expect(lenient).toShowStatus(run, 'failed', NEVER)).rejects.toThrow(
    'Something went wrong x is not defined',
  );
  expect(warnings).toEqual(['ui.ignorePageErrors hid an uncaught error of observer: "Known bug".']);
});

test('a run that is listed twice fails, and so does markup that one place renders', async ({ page }) => {
  await serve(page, `${board('r1', 'r1')}${RUN_PAGE}<p>&lt;b&gt;Hi&lt;/b&gt;</p><b>Hi</b>`);
  const observer = new Observer(page, { url });
  await observer.openList();
  await expect(expect(observer).toListAs(run, 'waiting', ONCE)).rejects.toThrow('one run more than once');
  await observer.open(run);
  await expect(expect(observer).toShowText(run, '<b>Hi</b>', ONCE)).rejects.toThrow('as markup');
});

test('a surface that is down fails', async ({ page }) => {
  await page.route('**/*', (route) => route.abort('connectionrefused'));
  await expect(new ConsoleWeb(page, { url }).openList()).rejects.toThrow(
    /console-web does not answer at .*ERR_CONNECTION_REFUSED/,
  );
});

test('selectors can be overridden, but not invented', async ({ page }) => {
  await serve(page, '<p class="run" data-run-id="r1">One</p>');
  const observer = new Observer(page, { url, selectors: { cards: '.run' } });
  await observer.openList();
  await expect(observer).toListRun(run);
  expect(() => new Observer(page, { url, selectors: { ...{ crads: '' }, cards: '' } })).toThrow(
    'there is no selector "crads"',
  );
});

test("console-web's messages, tool calls and turn are read, and its lack of events is said", async ({
  page,
}) => {
  await serve(
    page,
    `<a href="/env/r1" data-testid="thread-row-r1"><p>Failed builds</p><p>Working</p></a><button>Stop generation</button><div data-timeline-root>
      <p data-timeline-row-id="1" data-timeline-row-kind="message"><span data-message-id="1" data-message-role="user">Go</span></p>
      <p data-timeline-row-id="2" data-timeline-row-kind="work">Ran ls</p></div>`,
  );
  const web = new ConsoleWeb(page, { url });
  await web.open(run);
  await expect(web).toShowStatus(run, 'waiting');
  expect([
    await web.messages('user'),
    await web.messages('assistant'),
    await web.toolCalls(),
    await web.isTurnRunning(),
  ]).toEqual([['Go'], [], ['Ran ls'], true]);
  await expect(web).toShowEvents(run, ['RUN_CREATED']);
  expect(test.info().annotations).toMatchObject([
    { type: 'not applicable', description: expect.stringContaining("not the journal's events") },
  ]);
});

test("kradle-web's board is not empty before its data has come", async ({ page }) => {
  await page.setContent('<div data-testid="kanban-board">Board</div>');
  const { board: loading } = await KradleWeb.on(page, { url, org: 'acme' });
  await expect(expect(loading).not.toListRun(run, ONCE)).rejects.toThrow('has not loaded its runs');
});

test('axe-core looks into frames too', async ({ page }) => {
  await serve(page, `${board()}<iframe title="More" srcdoc="<button></button>"></iframe>`);
  const observer = new Observer(page, { url });
  await observer.openList();
  await expect(expect(observer).toBeAccessible()).rejects.toThrow('button-name');
});

test('without a session to Chromium a page is still read, but its stream cannot be checked', async ({
  page,
  context,
}) => {
  context.newCDPSession = () => Promise.reject(new Error('This browser has none.'));
  await serve(page, RUN_PAGE);
  const observer = new Observer(page, { url });
  await observer.open(run);
  await expect(observer).toShowStatus(run, 'waiting');
  await expect(expect(observer).toHaveStreamed(run, NEVER)).rejects.toThrow('only in Chromium');
});

test('a violation of accessibility fails only where it gates', async ({ page }) => {
  await serve(page, board());
  const observer = new Observer(page, { url });
  await observer.openList();
  await expect(observer).toBeAccessible({ gating: false });
  await expect(expect(observer).toBeAccessible()).rejects.toThrow(
    /breaks \d+ accessibility rules: .*html-has-lang/,
  );
});
