// Tables of selectors, and the reading of what they match.
import { UsageError } from '../../drivers/core/errors.ts';

export const testId = (id: string): string => `[data-testid="${id}"]`;
export const testIdPrefix = (prefix: string): string => `[data-testid^="${prefix}"]`;

/** Fills `{id}`, which always stands inside double quotes. */
export function withId(selector: string, id: string): string {
  return selector.replaceAll('{id}', () => JSON.stringify(id).slice(1, -1));
}

export function overridden<Table extends Record<string, string>>(
  where: string,
  table: Table,
  overrides: Partial<NoInfer<Table>> = {},
): Table {
  const unknown = Object.keys(overrides).find((name) => !Object.hasOwn(table, name));
  if (unknown)
    throw new UsageError(
      `${where}: there is no selector "${unknown}".`,
      `Use one of ${Object.keys(table).join(', ')}.`,
    );
  return { ...table, ...overrides };
}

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

/** This runs in the page. When scrolling, elements are told apart by their data attributes. */
export async function collect(
  selectors: Record<string, string>,
  { scroll, until }: Reading,
): Promise<Record<string, Shown[]>> {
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

  const findScroller = (element: HTMLElement | null): HTMLElement[] => {
    if (!element) return [];
    const scrolls =
      element.scrollHeight > element.clientHeight && /auto|scroll/.test(getComputedStyle(element).overflowY);
    return scrolls ? [element] : findScroller(element.parentElement);
  };
  const painted = (): Promise<unknown> =>
    new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  const items = Object.values(selectors).flatMap(visible);
  for (const scroller of new Set(items.flatMap((item) => findScroller(item.parentElement)))) {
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
