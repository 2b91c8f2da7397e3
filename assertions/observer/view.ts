import type { Page } from '@playwright/test';
import { messageOf } from '../../drivers/support/errors.ts';
import { excerpt } from '../../drivers/support/text.ts';
import { Unobservable } from '../judge.ts';
import { observerSelectors } from './selectors.ts';

export type ObserverStatus = 'pending' | 'waiting' | 'completed' | 'failed';

/** A run's page at one instant. */
export interface RunView {
  status: string;
  outcome?: string;
  /** As they stand on the page, newest first. */
  events: { seq: number; type: string }[];
  steps: { effectId: string; status: string }[];
}

interface Shown {
  key: string;
  text: string;
  data: Record<string, string | undefined>;
}

/** A page that is navigating cannot be read, which is no reason to stop looking. */
function inTransit(error: unknown): never {
  throw new Unobservable(`The observer's page could not be read: ${messageOf(error).split('\n')[0] ?? ''}`);
}

/** The visible matches of every selector, read in one go so that they belong to the same render. */
async function readPage(page: Page): Promise<Record<keyof typeof observerSelectors, Shown[]>> {
  const reading = page.evaluate((selectors) => {
    const entries = Object.entries(selectors).map(([name, selector]) => [
      name,
      [...document.querySelectorAll<HTMLElement>(selector)]
        .filter((element) => element.checkVisibility({ visibilityProperty: true }))
        .map((element) => ({
          key: (element.dataset.testid ?? '').replace(/^(status-badge|step-card|event-item)-/, ''),
          text: element.innerText,
          data: Object.fromEntries(Object.entries(element.dataset)),
        })),
    ]);
    return Object.fromEntries(entries) as Record<keyof typeof selectors, Shown[]>;
  }, observerSelectors);
  return reading.catch(inTransit);
}

async function unobservable(page: Page, what: string): Promise<Unobservable> {
  const text = await page.evaluate(() => document.body.innerText.replace(/\s+/g, ' ')).catch(inTransit);
  return new Unobservable(`The observer shows no ${what}.`, { seen: `${page.url()} reads ${excerpt(text)}` });
}

export async function readRunView(page: Page, runId: string): Promise<RunView> {
  if (!page.url().endsWith(`/runs/${encodeURIComponent(runId)}`)) {
    throw new Unobservable(`The browser is not on the page of the run ${runId}.`, {
      seen: page.url(),
      fix: 'Call observer.open(run) first.',
    });
  }
  const { pageError, runStatus, outcome, events, steps } = await readPage(page);
  if (pageError[0])
    throw new Unobservable(`The observer shows an error instead of the run: ${excerpt(pageError[0].text)}.`);
  if (!runStatus[0]) throw await unobservable(page, 'run status');
  return {
    status: runStatus[0].key,
    outcome: outcome[0]?.data.status,
    events: events.map(({ key, data }) => ({ seq: Number(key), type: data.eventType ?? '' })),
    steps: steps.map(({ key, data }) => ({ effectId: key, status: data.status ?? '' })),
  };
}

/** The ids of the runs on the board. */
export async function readBoard(page: Page): Promise<string[]> {
  const { columns, cards } = await readPage(page);
  if (columns.length === 0 && cards.length === 0) throw await unobservable(page, 'board of runs');
  return cards.map(({ data }) => data.runId ?? '');
}
