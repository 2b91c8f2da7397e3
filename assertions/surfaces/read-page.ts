import type { Page } from '@playwright/test';
import { errorMessage } from '../../drivers/core/errors.ts';
import { Unobservable } from '../judge.ts';

/** A visible element. */
export interface Shown {
  text: string;
  data: Record<string, string | undefined>;
}

export interface Reading {
  /** Scrolls through the lists that hold the matches, since a virtualised one has only those in sight. */
  scroll?: boolean;
  /** Stops scrolling, and stays, where this selector matches. */
  until?: string;
}

/** A page that is navigating cannot be read, which is no reason to stop looking. */
export function inTransit(error: unknown): never {
  throw new Unobservable(`The page could not be read: ${errorMessage(error).split('\n')[0] ?? ''}`);
}

/** This runs in the page. When scrolling, elements are told apart by their data attributes. */
async function collect([selectors, { scroll, until }]: [Record<string, string>, Reading]): Promise<
  Record<string, Shown[]>
> {
  const visible = (selector: string): HTMLElement[] =>
    [...document.querySelectorAll<HTMLElement>(selector)].filter((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
  const snapshot = (): Record<string, Shown[]> =>
    Object.fromEntries(
      Object.entries(selectors).map(([name, selector]) => [
        name,
        visible(selector).map((element) => ({
          text: element.innerText,
          data: Object.fromEntries(Object.entries(element.dataset)),
        })),
      ]),
    );
  const found = snapshot();
  if (!scroll || (until && visible(until).length > 0)) return found;

  const scrollerOf = (element: HTMLElement | null): HTMLElement[] => {
    if (!element) return [];
    const scrolls =
      element.scrollHeight > element.clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY);
    return scrolls ? [element] : scrollerOf(element.parentElement);
  };
  const painted = (): Promise<unknown> =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const items = Object.values(selectors).flatMap(visible);
  for (const scroller of new Set(items.flatMap((item) => scrollerOf(item.parentElement)))) {
    const start = scroller.scrollTop;
    for (let top = 0; top < scroller.scrollHeight; top += Math.max(scroller.clientHeight * 0.9, 1)) {
      scroller.scrollTop = top;
      await painted();
      // Half a list must not pass for all of it.
      if (!scroller.isConnected) throw new Error('a list was replaced while it was read');
      for (const [name, more] of Object.entries(snapshot())) {
        const known = new Set(found[name]?.map(({ data }) => JSON.stringify(data)));
        found[name]?.push(...more.filter(({ data }) => !known.has(JSON.stringify(data))));
      }
      if (until && visible(until).length > 0) return found;
    }
    scroller.scrollTop = start;
  }
  return found;
}

/** The visible matches of CSS selectors. Without scrolling, they all belong to the same render. */
export async function readPage<Name extends string>(
  page: Page,
  selectors: Record<Name, string>,
  reading: Reading = {},
): Promise<Record<Name, Shown[]>> {
  const argument: [Record<string, string>, Reading] = [selectors, reading];
  return await page.evaluate(collect, argument).catch(inTransit);
}
