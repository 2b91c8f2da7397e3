import type { CDPSession, Page } from '@playwright/test';
import { errorMessage, FinalFailure } from '../../drivers/core/errors.ts';
import { inTime, within } from '../../drivers/core/poll.ts';
import { duration } from '../../drivers/core/text.ts';
import { Unobservable } from '../judge.ts';

const FRAMES_KEPT = 2000;
/** Most work is done by then, so most pages are never asked whether they are frozen. */
const ASK_AFTER_MS = 1000;

/** The text of the last error page that the document showed. */
type Noting = typeof window & { __platformE2eErrorShown?: string };

/** This runs in the page. `:is()` passes over the parts of a selector that only Playwright knows. */
function noteErrors(selector: string): void {
  new MutationObserver(() => {
    const shown = [...document.querySelectorAll<HTMLElement>(`:is(${selector})`)].find((element) =>
      element.checkVisibility({ visibilityProperty: true }),
    );
    if (shown?.innerText) (window as Noting).__platformE2eErrorShown = shown.innerText;
  }).observe(document, { subtree: true, childList: true });
}

/** A page that is navigating cannot be read, which is no reason to stop looking. */
export function inTransit(error: unknown): never {
  throw new Unobservable(`The page could not be read: ${errorMessage(error).split('\n')[0] ?? ''}`);
}

/** Watches a page for reloads, pushed frames, errors, crashes and freezes, while it runs as it would for a user. */
export class PageWatch {
  /** Documents asked for since this was last set to 0. A load that never ends counts too. */
  loads = 0;
  crashed = false;
  /** A request has lost its server since this was last set to false. */
  connectionBroke = false;
  /** Uncaught errors. */
  readonly errors: string[] = [];
  /** Server-sent events and WebSocket messages, with the time of their arrival. */
  readonly frames: { data: string; at: number }[] = [];
  /** Resolves once the documents to come are watched. Only Chromium has a session, and shows server-sent events. */
  readonly session: Promise<CDPSession | undefined>;
  readonly #page: Page;
  readonly #errorPage: string;
  readonly #crash: Promise<void>;

  constructor(page: Page, errorPage: string) {
    [this.#page, this.#errorPage] = [page, errorPage];
    page.on('request', (request) => {
      if (request.isNavigationRequest() && !request.redirectedFrom() && !request.frame().parentFrame())
        this.loads++;
    });
    page.on('requestfailed', (request) => {
      if (/ERR_(CONNECTION|EMPTY|INCOMPLETE)/.test(request.failure()?.errorText ?? ''))
        this.connectionBroke = true;
    });
    page.on('crash', () => (this.crashed = true));
    this.#crash = new Promise((resolve) => page.once('crash', () => resolve()));
    page.on('pageerror', ({ message }) => this.errors.push(message));
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => this.#note(String(payload))),
    );
    this.session = this.#listen().catch(() => undefined);
  }

  async #listen(): Promise<CDPSession> {
    await this.#page.addInitScript(noteErrors, this.#errorPage);
    const session = await this.#page.context().newCDPSession(this.#page);
    session.on('Network.eventSourceMessageReceived', ({ data }) => this.#note(data));
    await session.send('Network.enable');
    // A tab behind another draws only once a second unless it is being filmed, so it gets a film that costs nothing.
    await session.send('Page.startScreencast', { maxWidth: 16, maxHeight: 16, everyNthFrame: 1000 });
    return session;
  }

  #note(data: string): void {
    if (this.frames.push({ data, at: Date.now() }) > FRAMES_KEPT) this.frames.shift();
  }

  /**
   * Runs a script, or a function of JSON values, in the page. It asks Chromium directly, since `page.evaluate` would
   * put a step and two copies of the DOM into the trace. The look for an error page already records the DOM.
   */
  async evaluate<Result, Args extends unknown[] = []>(
    code: string | ((...args: Args) => Result | Promise<Result>),
    ...args: Args
  ): Promise<Result> {
    const expression = typeof code === 'string' ? code : `(${String(code)})(...${JSON.stringify(args)})`;
    const session = await this.session;
    if (!session) return this.#page.evaluate<Result>(expression).catch(inTransit);
    const asked = session.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true });
    // A crashed tab never answers.
    const { result, exceptionDetails } =
      (await Promise.race([asked, this.#crash]).catch(inTransit)) ?? inTransit('the tab crashed');
    if (exceptionDetails) inTransit(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value as Result;
  }

  /** A JPEG in base64, straight from Chromium: Playwright's own way first waits for fonts, and is traced. */
  async picture(): Promise<string | undefined> {
    const options = { format: 'jpeg', quality: 50, optimizeForSpeed: true } as const;
    return (await (await this.session)?.send('Page.captureScreenshot', options))?.data;
  }

  /** The text of the UI's error page, when the page still shows it with nothing left to draw. */
  async readErrorPage(timeoutMs: number): Promise<string | undefined> {
    const look = async (): Promise<string | undefined> =>
      (
        await this.#page.locator(this.#errorPage).filter({ visible: true }).allInnerTexts().catch(inTransit)
      )[0];
    if (!(await look())) return undefined;
    await this.evaluate(async (timeout) => {
      // WebKit has none.
      if ('requestIdleCallback' in window)
        await new Promise((done) => requestIdleCallback(done, { timeout }));
    }, timeoutMs);
    return look();
  }

  /** An error page that was drawn over since this was last asked. A look from outside would catch it only by chance. */
  takeFlash(): Promise<string | undefined> {
    return this.evaluate(() => {
      const text = (window as Noting).__platformE2eErrorShown;
      (window as Noting).__platformE2eErrorShown = undefined;
      return text;
    }).catch(() => undefined);
  }
}

/** Playwright has no deadline for reading a page. Slow work may go on, as long as the page still answers. */
export async function unlessFrozen<T>(
  { name, page, timeoutMs }: { name: string; page: Page; timeoutMs: number },
  work: Promise<T>,
): Promise<T> {
  const ended = Promise.allSettled([work]);
  while (!(await inTime(within({ reason: name, timeoutMs: ASK_AFTER_MS }, ended)))) {
    const answered = Promise.allSettled([page.evaluate(() => true)]);
    if (!(await inTime(within({ reason: name, timeoutMs }, Promise.race([ended, answered])))))
      throw new FinalFailure(`The page of ${name} is frozen: it gave no answer for ${duration(timeoutMs)}.`, {
        seen: page.url(),
      });
  }
  return work;
}
