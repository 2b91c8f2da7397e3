import type { Page } from '@playwright/test';
import { inTransit } from './read-page.ts';

const KEY = '__platformE2eErrorShown';
type Noting = Partial<Record<typeof KEY, string>>;

/** This runs in the page. `:is()` passes over the parts of a selector that only Playwright knows. */
function noteErrors([selector, key]: [string, typeof KEY]): void {
  new MutationObserver(() => {
    const shown = [...document.querySelectorAll<HTMLElement>(`:is(${selector})`)].find((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
    if (shown?.innerText) (window as Noting)[key] = shown.innerText;
  }).observe(document, { subtree: true, childList: true });
}

/**
 * A UI's error page. One that stays is a failure. One that the page is already drawing over is a flash, which a
 * look would catch only by chance, so it is noted from inside and told every time.
 */
export class ErrorPage {
  /** Resolves once the documents to come are watched. */
  readonly watching: Promise<unknown>;
  readonly #page: Page;
  readonly #selector: string;

  constructor(page: Page, selector: string) {
    [this.#page, this.#selector] = [page, selector];
    const argument: [string, typeof KEY] = [selector, KEY];
    this.watching = page.addInitScript(noteErrors, argument).catch(() => undefined);
  }

  async #look(): Promise<string | undefined> {
    const shown = this.#page.locator(this.#selector).filter({ visible: true });
    return (await shown.allInnerTexts().catch(inTransit))[0];
  }

  /** Its text, when the page still shows it with nothing left to draw. */
  async text(timeoutMs: number): Promise<string | undefined> {
    if (!(await this.#look())) return undefined;
    await this.#page
      .evaluate(async (timeout) => {
        // WebKit has none.
        if ('requestIdleCallback' in window)
          await new Promise((done) => requestIdleCallback(done, { timeout }));
      }, timeoutMs)
      .catch(inTransit);
    return this.#look();
  }

  /** The text that was shown since this was last asked, if any. */
  takeFlash(): Promise<string | undefined> {
    const take = (key: typeof KEY): string | undefined => {
      const text = (window as Noting)[key];
      (window as Noting)[key] = undefined;
      return text;
    };
    return this.#page.evaluate<string | undefined, typeof KEY>(take, KEY).catch(() => undefined);
  }
}
