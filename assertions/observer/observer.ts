import type { Locator, Page } from '@playwright/test';
import { z } from 'zod';
import { check, silentTracer, type Tracer } from '../../drivers/checks/tracer.ts';
import type { Discovery } from '../../drivers/journal/discovery.ts';
import type { RunLocation } from '../../drivers/run/run.ts';
import { CheckFailure } from '../../drivers/support/errors.ts';
import { parseJson } from '../../drivers/support/json.ts';
import { pollUntilItHolds } from '../../drivers/support/poll.ts';
import { excerpt, list } from '../../drivers/support/text.ts';
import { Unobservable } from '../judge.ts';
import { approveInBrowser } from './approve.ts';
import { observerSelectors as selectors } from './selectors.ts';
import { StreamLog } from './stream-log.ts';
import { readRunView } from './view.ts';
import { appears } from './appears.ts';

export interface ObserverOptions {
  /** A function is called on first use, so that the server can start after the test has created its run. */
  url: string | (() => Promise<string>);
  timeoutMs?: number;
  tracer?: Tracer;
}

const runsSchema = z.object({ runs: z.array(z.object({ runId: z.string() })) });

/** The observer dashboard in a browser page. */
export class Observer implements Discovery {
  readonly page: Page;
  readonly tracer: Tracer;
  readonly timeoutMs: number;
  readonly #start: ObserverOptions['url'];
  #url?: Promise<string>;
  #stream?: Promise<StreamLog>;

  constructor(page: Page, { url, timeoutMs = 10_000, tracer = silentTracer }: ObserverOptions) {
    this.page = page;
    this.tracer = tracer;
    this.timeoutMs = timeoutMs;
    this.#start = url;
  }

  url(): Promise<string> {
    return (this.#url ??=
      typeof this.#start === 'string' ? Promise.resolve(this.#start.replace(/\/$/, '')) : this.#start());
  }

  /** @internal */
  stream(): Promise<StreamLog> {
    return (this.#stream ??= StreamLog.attach(this.page));
  }

  /** Opens the board, which lists every run. */
  async openBoard(): Promise<void> {
    const url = await this.url();
    await check(this.tracer, 'ui.open', () => this.#goto(`${url}/`));
  }

  /** Opens a run's page: by its card when that is in sight, as a user would, and else by its address. */
  async open(run: RunLocation): Promise<void> {
    const url = `${await this.url()}/runs/${encodeURIComponent(run.id)}`;
    const open = async (): Promise<void> => {
      const link = this.#card(run).locator(selectors.cardLink);
      if (await link.isVisible()) await link.click({ timeout: this.timeoutMs });
      else await this.#goto(url);
      const wait = { reason: "the run's page", timeoutMs: this.timeoutMs };
      await pollUntilItHolds(wait, () => readRunView(this.page, run.id));
      // From here on the test advances the run, and an update sent before the stream is open would be lost.
      const status = this.page.locator(selectors.streamStatus);
      if (!(await appears(status.filter({ hasText: /^\s*Live\s*$/ }), this.timeoutMs))) {
        throw new CheckFailure("The observer's page does not connect to its update stream.", {
          expected: 'a stream status of "Live"',
          seen: excerpt((await status.allInnerTexts()).join(' ')),
        });
      }
      (await this.stream()).reset();
    };
    await check(this.tracer, 'ui.open', open, () => ({ note: "the run's page is live" }));
  }

  /** Answers the breakpoint that the open run waits on. The run goes on at its next iteration. */
  approve(run: RunLocation, answer = 'Approved'): Promise<void> {
    return check(
      this.tracer,
      'ui.approve',
      () => approveInBrowser(this.page, run, answer, this.timeoutMs),
      () => ({
        note: 'approved in the browser',
      }),
    );
  }

  async discover(run: RunLocation): Promise<string> {
    const response = await this.page.request.get(`${await this.url()}/api/runs`, { timeout: this.timeoutMs });
    const body = await response.text();
    const listed = parseJson(body, runsSchema);
    if (!listed.ok)
      throw new Unobservable("The observer's /api/runs gives no list of runs.", {
        seen: `HTTP ${response.status()} ${excerpt(body)}`,
      });
    const ids = listed.value.runs.map(({ runId }) => runId);
    if (ids.includes(run.id)) return 'the observer finds the run in the project';
    throw new CheckFailure(`The observer does not discover the run ${run.id}.`, {
      seen: `/api/runs lists ${list(ids) || 'no run'}`,
    });
  }

  #card(run: RunLocation): Locator {
    return this.page.locator(`${selectors.cards}[data-run-id=${JSON.stringify(run.id)}]`);
  }

  async #goto(url: string): Promise<void> {
    await this.stream();
    const response = await this.page.goto(url, { timeout: this.timeoutMs });
    if (response && !response.ok())
      throw new CheckFailure(`The observer answers ${url} with HTTP ${response.status()}.`);
  }
}
