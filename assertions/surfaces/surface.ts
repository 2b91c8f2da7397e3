import type { Locator, Page, Response } from '@playwright/test';
import { findLimits, type Cannot } from '../../drivers/config/surface.ts';
import { check, silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
import type { CheckId } from '../../drivers/core/checks.ts';
import type { UiServer } from '../../drivers/lane/chain/ui-server.ts';
import type { RunRef, StepResult } from '../../drivers/platforms/truth.ts';
import { FinalFailure, UsageError, errorMessage } from '../../drivers/core/errors.ts';
import { pollUntilItHolds, within } from '../../drivers/core/poll.ts';
import { excerpt, squeezed } from '../../drivers/core/text.ts';
import { Unobservable } from '../judge.ts';
import type { Message, RunView } from './compare.ts';
import { decide, type Choice } from './decide.ts';
import { readAsVisitor, requireStored } from './session-page.ts';
import { PageWatch, unlessFrozen } from './page-watch.ts';
import { collect, overridden, type Reading, type Shown } from './selectors.ts';

const SNAPSHOT_MS = 3000;

/** The UI itself says that it cannot show what was asked for. */
export class ErrorPage extends FinalFailure {}

/** A run's entry in a list. */
export type ListEntry = Pick<RunView, 'label' | 'statuses'>;

type SelectorTable = Record<string, string> & { errorPage: string };

/** What is known of a UI without a browser. */
export interface Traits<Selectors = SelectorTable> {
  name: string;
  selectors: Selectors;
  cannot: Cannot;
}

export interface SurfaceOptions<Selectors = Record<string, string>> {
  /** What the reports call it. The default is the page object's own name. */
  name?: string;
  /** A function is called on first use, so that a UI which the test does not open needs no server. */
  url: string | (() => Promise<string>);
  /** @internal */
  server?: UiServer;
  /** Added to each address that it opens. */
  signInQuery?: string;
  /** Its runs are sessions, whose conversation it compares in order. */
  showsSessions?: boolean;
  selectors?: Partial<Selectors>;
  /** The limit for each action. */
  timeoutMs?: number;
  /** Patterns of uncaught page errors that give a warning, and fail nothing. */
  ignorePageErrors?: readonly string[];
  tracer?: Tracer;
}

/** One UI of the platform, in a browser page. A check that is written against this runs on any of them. */
export abstract class Surface<Selectors extends { errorPage: string } = { errorPage: string }> {
  /** The UI's name in messages. */
  readonly name: string;
  /** The Playwright page that shows the UI. */
  readonly page: Page;
  /** Records the steps and checks of this UI for the report. */
  readonly tracer: Tracer;
  /** The limit for each matcher and action. */
  readonly timeoutMs: number;
  /** The checks that do not apply to it, with the reason. */
  readonly cannot: Cannot;
  /** Whether a frame that the server pushed announces a change of the run. It is undefined for a UI that polls. */
  readonly announces?: (frame: string, run: RunRef) => boolean;
  /** The longest pause between two readings of the page, for a UI on which a reading is costly. */
  readonly intervalMs?: number;
  /** The UI's server, if the lane has started one. */
  readonly server?: UiServer;
  /** @internal */
  readonly watch: PageWatch;
  protected readonly selectors: Selectors;
  readonly #options: Omit<SurfaceOptions, 'selectors'>;
  readonly #hidden = new Set<string>();
  #url?: Promise<string>;

  constructor(traits: Traits<Selectors>, page: Page, options: SurfaceOptions<Selectors>) {
    const { name = traits.name, tracer = silentTracer, timeoutMs = 10_000 } = options;
    [this.name, this.page, this.timeoutMs, this.cannot] = [name, page, timeoutMs, traits.cannot];
    this.server = options.server;
    if (this.server) this.cannot = { ...findLimits(this.server.settings, {}), ...this.cannot };
    this.selectors = overridden(name, traits.selectors, options.selectors);
    this.tracer = {
      step: (title, body) => tracer.step(title, body),
      record: (result) => tracer.record({ surfaces: [name], ...result }),
      moment: tracer.moment?.bind(tracer),
    };
    this.watch = new PageWatch(page, this.selectors.errorPage);
    this.#options = options;
  }

  /**
   * Gives the ids in the open list. It throws unless a list has loaded, so an empty result means that there are no
   * runs.
   */
  abstract readList(): Promise<string[]>;
  /** Gives what the page shows of the open run. With `whole`, it also pages, expands and scrolls to all that there is. */
  abstract read(run: RunRef, whole?: boolean): Promise<RunView>;
  protected abstract visit(run: RunRef): Promise<void>;
  protected abstract giveApproval(run: RunRef, answer: string, choice?: Choice): Promise<void>;
  protected giveRejection?(run: RunRef, comment: string, choice?: Choice): Promise<void>;
  protected givePrompt?(text: string): Promise<void>;
  protected giveStop?(): Promise<void>;
  /** Gives the ids in the list without loading it again, for a UI whose `readList` does that. */
  readOpenList?(): Promise<string[]>;
  /** Gives each entry of the run in the open list. */
  readEntries?(run: RunRef): Promise<ListEntry[]>;
  /** What the open run's page shows for these steps, in a UI that has each result under its step. */
  readResults?(steps: readonly StepResult[]): Promise<StepResult[]>;

  protected visitList(): Promise<void> {
    return this.goto('/');
  }

  /** Gives the UI's address, and starts its server if that is not yet running. */
  url(): Promise<string> {
    const { url } = this.#options;
    return (this.#url ??= typeof url === 'string' ? Promise.resolve(url.replace(/\/+$/, '')) : url());
  }

  async #open(what: string, open: () => Promise<void>, note?: string): Promise<void> {
    await this.url();
    const openAndLook = (): Promise<string | undefined> => open().then(() => this.watch.takeFlash());
    const warn = (flash: string): string =>
      `${this.name} flashed an error as it opened ${what}: ${excerpt(squeezed(flash), 80)}.`;
    await check(
      this.tracer,
      'ui.open',
      () => unlessFrozen(this, openAndLook()),
      (flash) => ({ note, warnings: flash ? [warn(flash)] : [] }),
    ).finally(() => this.snapshot(what));
  }

  /** Opens the page that lists every run. */
  openList(): Promise<void> {
    return this.#open('the list of runs', async () => {
      await this.visitList();
      await this.eventually(() => this.readList());
    });
  }

  /** Opens the page that follows one run. */
  open(run: RunRef): Promise<void> {
    return this.#openRun(run, () => this.visit(run));
  }

  /** Loads the open run's page again, so that it shows what the server holds and not what it remembers. */
  reload(run: RunRef): Promise<void> {
    return this.#openRun(run, () =>
      this.#load(this.page.url(), () => this.page.reload({ timeout: this.timeoutMs })),
    );
  }

  /** @internal Goes to a run whose page may be an error page. */
  async peek(run: RunRef): Promise<void> {
    await this.visit(run);
  }

  #openRun(run: RunRef, visit: () => Promise<void>): Promise<void> {
    const open = async (): Promise<void> => {
      await visit();
      await this.eventually(() => this.read(run));
      await this.awaitUpdates?.();
      this.watch.loads = 0;
    };
    return this.#open('the run', open, `${this.name} has the run open`);
  }

  /** Adds a screenshot to the timeline of the summary page. If none can be taken, nothing fails. */
  async snapshot(label: string): Promise<void> {
    if (!this.tracer.moment) return;
    const at = Date.now();
    const wait = { reason: 'a screenshot', timeoutMs: SNAPSHOT_MS };
    const detail = await within(wait, this.watch.picture()).catch(() => undefined);
    if (detail) this.tracer.moment({ kind: 'screenshot', at, label: `${this.name}: ${label}`, detail });
  }

  /** Whether the page shows a pending approval of the run. */
  async showsApproval(run: RunRef): Promise<boolean> {
    return (await this.read(run)).approvalPending === true;
  }

  /**
   * Approves in the browser, and requires that the platform has stored that decision. Among several pending approvals
   * it takes the one that asks `question`, or else the first.
   * @example await observer.approve(run, 'Ship it');
   */
  async approve(run: RunRef, answer = 'Approved', { question }: { question?: string } = {}): Promise<void> {
    const give = (choice: Choice): Promise<void> => this.giveApproval(run, answer, choice);
    await decide(this, run, { approved: true, comment: answer, question }, give);
  }

  /** Rejects in the browser, in the same way as `approve`. */
  async reject(run: RunRef, comment = 'Rejected', { question }: { question?: string } = {}): Promise<void> {
    const why = this.cannot['ui.reject'] ?? (!this.giveRejection && 'its page object has no giveRejection');
    if (why) throw new UsageError(`${this.name} cannot reject: ${why}.`);
    await decide(this, run, { approved: false, comment, question }, async (choice) => {
      await this.giveRejection?.(run, comment, choice);
    });
  }

  /** Types a prompt into the open session's page and sends it. The record must then have it. */
  async send(run: RunRef, text: string): Promise<void> {
    if (!this.givePrompt) throw new UsageError(`The page object of ${this.name} has no givePrompt.`);
    const send = (): Promise<void> => requireStored(this, run, text, async () => this.givePrompt?.(text));
    await check(
      this.tracer,
      'ui.prompt',
      () => unlessFrozen(this, send()),
      () => ({ note: `typed in ${this.name}` }),
    );
  }

  /** Presses the button that stops the running turn. */
  async stop(run: RunRef): Promise<void> {
    if (!this.giveStop) throw new UsageError(`The page object of ${this.name} has no giveStop.`);
    const press = async (): Promise<void> => {
      await this.eventually(() => this.read(run));
      await this.giveStop?.();
    };
    await check(this.tracer, 'ui.cancel', () => unlessFrozen(this, press()));
  }

  /** @internal The text of the open page, in a page of another browser. */
  readAsVisitor(page: Page): Promise<string> {
    return readAsVisitor(page, this.page.url(), this.#options.signInQuery, this.timeoutMs);
  }

  protected get showsSessions(): boolean {
    return this.#options.showsSessions === true;
  }

  /** The texts that match a CSS selector, in the page's order. Those that also match `prompts` are the user's. */
  protected readMessages(texts: string, prompts: string): Promise<Message[]> {
    return this.watch.evaluate(
      (all, own) =>
        [...document.querySelectorAll<HTMLElement>(all)].map((element): Message => ({
          role: element.matches(own) ? 'user' : 'agent',
          text: element.innerText,
        })),
      texts,
      prompts,
    );
  }

  /** Waits until the open page follows its run, since an update that is sent earlier would be lost. */
  protected awaitUpdates?(): Promise<unknown>;

  /**
   * Fails at once when the page has crashed or is an error page, whatever its HTTP status.
   * A page object calls this before each read, which also puts the DOM that it reads into the trace.
   */
  async requireHealthy(): Promise<void> {
    if (this.watch.crashed) throw new FinalFailure(`The browser tab of ${this.name} crashed.`);
    await this.#requireServer();
    const shown = await this.watch.readErrorPage(this.timeoutMs);
    const [thrown] = this.watch.errors.filter((message) => !this.#hide(message));
    const seen = this.page.url();
    if (shown ?? thrown) await this.#requireServer();
    if (shown)
      throw new ErrorPage(
        `${this.name} shows an error page in place of ${new URL(seen).pathname}: ${excerpt(squeezed(shown), 80)}.`,
        { seen: [excerpt(squeezed(shown), 400), thrown].filter(Boolean).join('\n') },
      );
    if (thrown)
      throw new FinalFailure(`${this.name} threw an uncaught error: ${excerpt(thrown, 160)}.`, { seen });
  }

  /** Whether `ignorePageErrors` covers an uncaught error. The run warns of each that it does. */
  #hide(message: string): boolean {
    if (this.#hidden.has(message)) return true;
    if (!this.#options.ignorePageErrors?.some((pattern) => new RegExp(pattern).test(message))) return false;
    this.#hidden.add(message);
    const warning = `ui.ignorePageErrors hid an uncaught error of ${this.name}: ${excerpt(message, 160)}.`;
    this.tracer.record({ id: 'ui.open', durationMs: 0, warnings: [warning] });
    return true;
  }

  async #requireServer(): Promise<void> {
    const { connectionBroke } = this.watch;
    this.watch.connectionBroke = false;
    await this.server?.requireRunning({ connectionBroke });
  }

  /** Gives the text of the open page. */
  async text(): Promise<string> {
    return squeezed(await this.watch.evaluate(() => document.body.innerText));
  }

  /** The visible matches of CSS selectors. Without scrolling, they all belong to the same render. */
  protected readPage<Name extends string>(
    selectors: Record<Name, string>,
    reading: Reading = {},
  ): Promise<Record<Name, Shown[]>> {
    return this.watch.evaluate(collect, selectors, reading);
  }

  protected shows(selector: string): Promise<boolean> {
    return this.page.locator(selector).first().isVisible();
  }

  protected requireOnPage({ id }: RunRef, isOnPage: boolean): void {
    if (isOnPage) return;
    throw new Unobservable(`The browser is not on the page of the run ${id}.`, {
      seen: this.page.url(),
      fix: 'Call open(run) first.',
    });
  }

  /** @internal */
  async glimpse(): Promise<string> {
    return `${this.page.url()} reads ${excerpt(await this.text(), 300)}`;
  }

  protected async missing(what: string): Promise<Unobservable> {
    return new Unobservable(`${this.name} shows no ${what}.`, { seen: await this.glimpse() });
  }

  protected eventually<T>(probe: () => Promise<T>): Promise<T> {
    return pollUntilItHolds(
      { reason: this.name, timeoutMs: this.timeoutMs, intervalMs: this.intervalMs },
      probe,
    );
  }

  /** Waits for an element, and says in its own words what is missing. */
  protected async find(what: string, locator: Locator): Promise<Locator> {
    await this.eventually(async () => {
      await this.requireHealthy();
      if (!(await locator.first().isVisible())) throw await this.missing(what);
    });
    return locator.first();
  }

  protected async click(what: string, locator: Locator): Promise<void> {
    await (await this.find(what, locator)).click({ timeout: this.timeoutMs });
  }

  protected async goto(path: string): Promise<void> {
    const [url] = await Promise.all([this.url(), this.watch.session]);
    const { signInQuery } = this.#options;
    const query = signInQuery ? `${path.includes('?') ? '&' : '?'}${signInQuery}` : '';
    await this.#load(url + path, () => this.page.goto(url + path + query, { timeout: this.timeoutMs }));
  }

  async #load(url: string, navigate: () => Promise<Response | null>): Promise<void> {
    const response = await navigate().catch(async (error: unknown) => {
      await this.server?.requireRunning({ connectionBroke: true });
      throw new FinalFailure(
        `${this.name} does not answer at ${url}: ${/net::\w+|Timeout \w+ exceeded/.exec(errorMessage(error))?.[0] ?? errorMessage(error)}.`,
      );
    });
    if (response && !response.ok())
      throw new ErrorPage(`${this.name} answers ${url} with HTTP ${response.status()}.`, {
        seen: await this.glimpse(),
      });
  }
}

/** Several UIs, each in a page of its own. A matcher on this must hold on every one. */
export class Surfaces {
  /** The single UIs. */
  readonly all: readonly [Surface, ...Surface[]];

  constructor(...all: [Surface, ...Surface[]]) {
    this.all = all;
  }

  /** Opens the list of runs in each UI. */
  async openList(): Promise<void> {
    for (const surface of this.all) await surface.openList();
  }

  /** Opens the run in each UI. */
  async open(run: RunRef): Promise<void> {
    for (const surface of this.all) await surface.open(run);
  }

  /** Gives the UIs to which this check applies. The evidence gives the reason for each of the others. */
  taking(id: CheckId): Surfaces {
    const [first, ...others] = this.all.filter(({ cannot }) => !cannot[id]);
    if (!first) throw new UsageError(`No UI takes the check "${id}".`, `Give the test needs('@${id}').`);
    for (const { cannot, tracer } of this.all)
      if (cannot[id]) tracer.record({ id, durationMs: 0, notApplicable: cannot[id] });
    return new Surfaces(first, ...others);
  }

  /** Stops the UIs' servers, calls `meanwhile`, and starts them again on the same ports. The pages stay open. */
  async restart(meanwhile?: () => Promise<unknown>): Promise<void> {
    const servers = this.all.map(needServer);
    for (const server of servers) await server.stop();
    await meanwhile?.();
    for (const server of servers) await server.start();
    for (const { watch } of this.all) watch.connectionBroke = false;
  }
}

export function needServer({ name, server }: Surface): UiServer {
  if (server) return server;
  throw new UsageError(`The server of ${name} was not started by the lane, so a test cannot stop it.`);
}

export function listMembers(subject: Surface | Surfaces): Surfaces['all'] {
  return 'all' in subject ? subject.all : [subject];
}
