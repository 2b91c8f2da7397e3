// What is done on the page of a session, whichever UI it is.
import type { Page, Request } from '@playwright/test';
import { CheckFailure } from '../../drivers/core/errors.ts';
import { pollUntil, pollUntilItHolds } from '../../drivers/core/poll.ts';
import { contrast } from '../../drivers/core/text.ts';
import type { RunRef } from '../../drivers/platforms/truth.ts';
import { readTruth } from './truth.ts';

/** Has `send` give a prompt in a UI, and waits until the record has it as it was typed. */
export async function requireStored(
  { name, timeoutMs }: { name: string; timeoutMs: number },
  run: RunRef,
  text: string,
  send: () => Promise<void>,
): Promise<void> {
  const earlier = (await readTruth(run)).turns?.length ?? 0;
  await send();
  await pollUntilItHolds({ reason: name, timeoutMs }, async () => {
    const { turns, source } = await readTruth(run);
    const stored = turns?.[earlier]?.prompt;
    if (stored === undefined)
      throw new CheckFailure(`The prompt that was typed in ${name} never reached ${source}.`);
    if (stored !== text)
      throw new CheckFailure(`${name} sends another prompt than was typed.`, contrast(text, stored));
  });
}

/** Opens an address without its token, and gives the page's text once it shows some and waits for no data. */
export async function readAsVisitor(
  page: Page,
  address: string,
  signInQuery: string | undefined,
  timeoutMs: number,
): Promise<string> {
  const url = new URL(address);
  for (const name of new URLSearchParams(signInQuery).keys()) url.searchParams.delete(name);
  const open = new Set<Request>();
  page.on(
    'request',
    (request) => ['fetch', 'xhr', 'script'].includes(request.resourceType()) && open.add(request),
  );
  page.on('response', (response) => open.delete(response.request()));
  page.on('requestfailed', (request) => open.delete(request));
  await page.goto(url.href, { timeout: timeoutMs });
  let last: string | undefined;
  return pollUntil({ reason: "the visitor's page to settle", timeoutMs }, async () => {
    const [before, text] = [last, await page.locator('body').innerText()];
    last = open.size === 0 ? text : undefined;
    return text.trim() !== '' && open.size === 0 && text === before && text;
  });
}
