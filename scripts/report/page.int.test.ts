import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import { chromium, type Browser, type Page } from '@playwright/test';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findBrowser } from '../../drivers/core/browser.ts';
import { basis, broke, concluded, HOSTILE, played, START } from './testing/runs.ts';

let browser: Browser;
let page: Page;
let jpeg: string;

beforeAll(async () => {
  browser = await chromium.launch({
    executablePath: await findBrowser({ downloaded: () => chromium.executablePath() }),
  });
  page = await (await browser.newContext()).newPage();
  jpeg = (await page.screenshot({ type: 'jpeg' })).toString('base64');
});
afterAll(() => browser.close());

const show = (out: string) => page.goto(pathToFileURL(path.join(out, 'summary.html')).href);
const AS_TEXT = '<img src=x onerror="alert(1)"> & "q" [a](b) ``` ]]> 100%0A';

/** With every part that a page can have, and `text` wherever the platform or the user has a say. */
async function run(text: string, failing: boolean) {
  const problem = failing ? broke(text, { seen: text, command: text, fix: 'x'.repeat(300) }) : undefined;
  const packages = [{ name: text, version: text, commit: text, dirty: true, digest: text, integrity: text }];
  const moments = [
    { kind: 'frame', at: START + 500, label: 'a frame', detail: text },
    { kind: 'event', at: START + 1500, label: text },
    { kind: 'screenshot', at: START + 2500, label: text, detail: jpeg },
    { kind: 'screenshot', at: START + 2600, label: 'no picture', detail: text },
  ] as const;
  return concluded(
    {
      entries: [
        ...played('install', [{ id: 'install.npm', facts: { packages, mode: text }, warnings: [text] }]),
        ...played(text, [
          { id: 'create.run', note: text },
          { id: 'ui.status', problem },
          { id: 'teardown.files', problem },
        ]),
      ],
      moments: moments.map((moment) => ({ ...moment, key: text })),
      basis: await basis({ budgets: { stages: { create: 5 } } }),
    },
    { platform: text, rehearsal: failing },
  );
}

const blocked = () =>
  concluded({ problems: [{ kind: 'blocked', stage: 'ui', message: 'No browser.', fix: 'Get one.' }] });

test.each([
  ['passed', () => run('plain', false), 'light', 1200],
  ['failed', () => run(HOSTILE, true), 'light', 320],
  ['failed', () => run(HOSTILE, true), 'dark', 1200],
  ['blocked', blocked, 'dark', 320],
] as const)('a page that has %s meets axe, and fits (%#)', async (verdict, make, colorScheme, width) => {
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width, height: 800 });
  await show((await make()).out);
  await page.evaluate(() => document.querySelectorAll('details').forEach((details) => (details.open = true)));
  expect(await page.locator('h1').textContent()).toContain(verdict);
  const { violations, passes } = await new AxeBuilder({ page }).analyze();
  expect(violations.map(({ id, nodes }) => [id, nodes[0]?.html])).toEqual([]);
  expect(passes.map(({ id }) => id)).toContain('color-contrast');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
});

test('text stays text, nothing is fetched, and all that happened is on one axis', async () => {
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.setViewportSize({ width: 1200, height: 800 });
  await show((await run(HOSTILE, true)).out);
  expect(requests.filter((url) => !url.startsWith('data:'))).toEqual([
    expect.stringMatching(/summary\.html$/),
  ]);
  expect(await page.locator('script, [onerror]').count()).toBe(0);
  expect(
    await page.locator('img').evaluateAll((all: HTMLImageElement[]) => all.map((one) => one.naturalWidth)),
  ).toEqual([1280, 1280]);
  for (const name of ['First cause', 'Warnings', 'Installed packages', 'Teardown'])
    expect(await page.getByRole('region', { name }).innerText()).toContain(AS_TEXT);

  const story = page.locator('.story[open]');
  expect(await story.locator('td:nth-child(2)').allTextContents()).toEqual([
    'frame',
    'create.run',
    'event',
    'ui.status',
    'screenshot',
    'screenshot',
    'teardown.files',
  ]);
  const lefts = await story.locator('.dot').evaluateAll((dots) => dots.map(({ style }) => style.left));
  expect(lefts).toEqual(['16.67%', '50%', '83.33%', '86.67%']);
});

/** The browser's XML parser is a strict one. */
async function junit({ read }: Awaited<ReturnType<typeof concluded>>) {
  return page.evaluate((xml) => {
    const file = new DOMParser().parseFromString(xml, 'text/xml');
    if (file.querySelector('parsererror')) throw new Error(file.documentElement.textContent);
    return {
      totals: ['tests', 'failures', 'errors'].map((name) => Number(file.documentElement.getAttribute(name))),
      cases: [...file.querySelectorAll('testcase')].map((one) => ({
        name: one.getAttribute('name'),
        outcome: one.firstElementChild?.tagName,
        message: one.firstElementChild?.getAttribute('message'),
        text: one.textContent,
      })),
    };
  }, read('junit.xml'));
}

test('the JUnit file is well formed, and green only when the lane is', async () => {
  const hostile = expect.stringContaining(AS_TEXT);
  expect(await junit(await run('true', false))).toMatchObject({
    totals: [1, 0, 0],
    cases: [{ name: 'true', outcome: undefined }],
  });
  expect(await junit(await run(HOSTILE, true))).toMatchObject({
    totals: [1, 1, 0],
    cases: [
      {
        name: hostile,
        outcome: 'failure',
        message: hostile,
        text: expect.stringMatching(/ui\.status[^]*reproduce[^]*teardown\.files/),
      },
    ],
  });
  expect(await junit(await blocked())).toMatchObject({
    totals: [1, 0, 1],
    cases: [{ outcome: 'error', message: 'No browser.' }],
  });
  expect(await junit(await concluded({}))).toMatchObject({
    totals: [1, 1, 0],
    cases: [{ message: expect.stringContaining('No test ran') }],
  });
  expect(
    await junit(
      await concluded({ entries: played('install', [{ id: 'install.npm', problem: broke('E404') }]) }),
    ),
  ).toMatchObject({
    totals: [1, 1, 0],
    cases: [{ name: 'install', message: 'E404' }],
  });
});
