import { expect, test } from '@playwright/test';
import { LEAN_CHROMIUM } from '../../fixtures/browser-options.ts';

test("the lane's flag for Chromium keeps every feature off that Playwright turns off", async ({
  browser,
}) => {
  const session = await browser.newBrowserCDPSession();
  const { commandLine } = await session.send('SystemInfo.getInfo');
  const [playwrights = ''] = /--disable-features=\S+/.exec(commandLine) ?? [];
  expect(playwrights).not.toBe(LEAN_CHROMIUM);
  expect(LEAN_CHROMIUM.split(/[=,]/)).toEqual(expect.arrayContaining(playwrights.split(/[=,]/)));
});
