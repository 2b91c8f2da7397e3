import type { CDPSession, Page, Request } from '@playwright/test';

const FRAMES_KEPT = 2000;

function isOfMainFrame(request: Request): boolean {
  return request.frame().parentFrame() === null;
}

/** Watches a page from outside, so that it runs as it would for a user. */
export class PageWatch {
  /** Documents asked for since this was last set to 0. A load that never ends counts too. */
  loads = 0;
  crashed = false;
  /** Uncaught errors. */
  readonly errors: string[] = [];
  /** Server-sent events and WebSocket messages, with the time of their arrival. */
  readonly frames: { data: string; at: number }[] = [];
  /** Why server-sent events cannot be seen in this browser, if so. */
  readonly blind: Promise<string | undefined>;
  readonly #session: Promise<CDPSession>;

  constructor(page: Page) {
    page.on('request', (request) => {
      if (request.isNavigationRequest() && !request.redirectedFrom() && isOfMainFrame(request)) this.loads++;
    });
    page.on('crash', () => (this.crashed = true));
    page.on('pageerror', ({ message }) => this.errors.push(message));
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => this.#note(String(payload))),
    );
    this.#session = this.#listen(page);
    this.blind = this.#session.then(
      () => undefined,
      () => 'server-sent events can be watched only in Chromium',
    );
  }

  /** A JPEG in base64, straight from Chromium: Playwright's own way first waits for fonts, and is traced. */
  async picture(): Promise<string> {
    const options = { format: 'jpeg', quality: 50, optimizeForSpeed: true } as const;
    return (await (await this.#session).send('Page.captureScreenshot', options)).data;
  }

  async #listen(page: Page): Promise<CDPSession> {
    const session = await page.context().newCDPSession(page);
    session.on('Network.eventSourceMessageReceived', ({ data }) => this.#note(data));
    await session.send('Network.enable');
    return session;
  }

  #note(data: string): void {
    if (this.frames.push({ data, at: Date.now() }) > FRAMES_KEPT) this.frames.shift();
  }
}
