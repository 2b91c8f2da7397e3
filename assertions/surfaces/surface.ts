import type { Locator, Page } from '@playwright/test';
import type { Cannot } from '../../drivers/config/surface.ts';
import { check, silentTracer, type Tracer } from '../../drivers/core/tracer.ts';
import type { RunRef } from '../../drivers/platforms/truth.ts';
import { CheckFailure, FinalFailure, errorMessage } from '../../drivers/core/errors.ts';
import { pollUntilItHolds, within } from '../../drivers/core/poll.ts';
import { excerpt } from '../../drivers/core/text.ts';
import { Unobservable } from '../judge.ts';
import { squeezed, type RunView } from './compare.ts';
import { PageWatch, unlessFrozen } from './page-watch.ts';
import { collect, overridden, type Reading, type Shown } from './selectors.ts';
import { hasTruth, readTruth } from './truth.ts';

const SNAPSHOT_MS = 3000;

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
  /** A function is called on first use, so that the server can start after the test has created its run. */
  url: string | (() => Promise<string>);
  selectors?: Partial<Selectors>;
  /** The limit for each action. */
  timeoutMs?: number;
  /** Patterns of uncaught page errors that are known, and fail nothing. */
  ignorePageErrors?: readonly string[];
  tracer?: Tracer;
}

/** One UI of the platform, in a browser page. A check that is written against this runs on any of them. */
export abstract class Surface<Selectors extends { errorPage: string } = { errorPage: string }> {
  readonly name: string;
  readonly page: Page;
  readonly tracer: Tracer;
  readonly timeoutMs: number;
  /** The checks that do not apply to it, with the reason. */
  readonly cannot: Cannot;
  /** Which of its pushed frames announce a change of the run. Undefined for a UI that polls. */
  readonly announces?: (frame: string, run: RunRef) => boolean;
  /** @internal */
  readonly watch: PageWatch;
  protected readonly selectors: Selectors;
  readonly #options: Omit<SurfaceOptions, 'selectors'>;
  #url?: Promise<string>;

  constructor(traits: Traits<Selectors>, page: Page, options: SurfaceOptions<Selectors>) {
    const { name = traits.name, tracer = silentTracer, timeoutMs = 10_000 } = options;
    [this.name, this.page, this.timeoutMs, this.cannot] = [name, page, timeoutMs, traits.cannot];
    this.selectors = overridden(name, traits.selectors, options.selectors);
    this.tracer = {
      step: (title, body) => tracer.step(title, body),
      record: (result) => tracer.record({ surfaces: [name], ...result }),
      moment: tracer.moment?.bind(tracer),
    };
    this.watch = new PageWatch(page, this.selectors.errorPage);
    this.#options = options;
  }

  /** The ids of the runs in the open list. It throws unless a list has loaded, so an empty one means something. */
  abstract readList(): Promise<string[]>;
  /** The open run. With `whole`, it also pages, expands and scrolls to all that there is. */
  abstract read(run: RunRef, whole?: boolean): Promise<RunView>;
  protected abstract visit(run: RunRef): Promise<void>;
  protected abstract giveApproval(run: RunRef, answer: string): Promise<void>;

  protected visitList(): Promise<void> {
    return this.goto('/');
  }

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
    const open = async (): Promise<void> => {
      await this.visit(run);
      await this.eventually(() => this.read(run));
      await this.awaitUpdates?.();
      this.watch.loads = 0;
    };
    return this.#open('the run', open, `${this.name} has the run open`);
  }

  /** Puts a picture of the page on the report's time axis. A page that gives none fails nothing here. */
  async snapshot(label: string): Promise<void> {
    if (!this.tracer.moment) return;
    const at = Date.now();
    const wait = { reason: 'a screenshot', timeoutMs: SNAPSHOT_MS };
    const detail = await within(wait, this.watch.picture()).catch(() => undefined);
    if (detail) this.tracer.moment({ kind: 'screenshot', at, label: `${this.name}: ${label}`, detail });
  }

  async showsApproval(run: RunRef): Promise<boolean> {
    return (await this.read(run)).approvalPending === true;
  }

  /** Approves as a user would. Where the run's truth is known, that is believed, and not the page's thanks. */
  approve(run: RunRef, answer = 'Approved'): Promise<void> {
    const isPending = async (): Promise<boolean | undefined> =>
      hasTruth(run) ? (await readTruth(run)).approvalPending : this.showsApproval(run);
    const approve = async (): Promise<void> => {
      if (hasTruth(run) && !(await isPending()))
        throw new CheckFailure('The run waits on no approval, so there is nothing to approve.');
      await this.giveApproval(run, answer);
      await this.eventually(async () => {
        if (!(await isPending())) return;
        const where = hasTruth(run) ? (await readTruth(run)).source : 'the page';
        throw new CheckFailure(`The approval in ${this.name} never reached ${where}.`, {
          seen: await this.glimpse(),
        });
      });
      await this.confirmApproval?.(run, answer);
    };
    return check(
      this.tracer,
      'ui.approve',
      () => unlessFrozen(this, approve()),
      () => ({ note: `approved in ${this.name}` }),
    );
  }

  /** Waits until the open page follows its run, since an update that is sent earlier would be lost. */
  protected awaitUpdates?(): Promise<unknown>;
  protected confirmApproval?(run: RunRef, answer: string): Promise<void>;

  /**
   * Fails at once when the page has crashed or is an error page, whatever its HTTP status.
   * A page object calls this before each read, which also puts the DOM that it reads into the trace.
   */
  async requireHealthy(): Promise<void> {
    if (this.watch.crashed) throw new FinalFailure(`The browser tab of ${this.name} crashed.`);
    const shown = await this.watch.readErrorPage(this.timeoutMs);
    const ignored = (message: string): boolean =>
      (this.#options.ignorePageErrors ?? []).some((pattern) => new RegExp(pattern).test(message));
    const thrown = this.watch.errors.find((message) => !ignored(message));
    const seen = this.page.url();
    if (shown)
      throw new FinalFailure(
        `${this.name} shows an error page in place of ${new URL(seen).pathname}: ${excerpt(squeezed(shown), 80)}.`,
        { seen: [excerpt(squeezed(shown), 400), thrown].filter(Boolean).join('\n') },
      );
    if (thrown)
      throw new FinalFailure(`${this.name} threw an uncaught error: ${excerpt(thrown, 160)}.`, {
        seen,
        fix: 'If it is known and harmless, add a pattern to ui.ignorePageErrors.',
      });
  }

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

  protected async glimpse(): Promise<string> {
    return `${this.page.url()} reads ${excerpt(await this.text(), 300)}`;
  }

  protected async missing(what: string): Promise<Unobservable> {
    return new Unobservable(`${this.name} shows no ${what}.`, { seen: await this.glimpse() });
  }

  protected eventually<T>(probe: () => Promise<T>): Promise<T> {
    return pollUntilItHolds({ reason: this.name, timeoutMs: this.timeoutMs }, probe);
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
    const response = await this.page.goto(url + path, { timeout: this.timeoutMs }).catch((error: unknown) => {
      throw new FinalFailure(
        `${this.name} does not answer at ${url + path}: ${/net::\w+|Timeout \w+ exceeded/.exec(errorMessage(error))?.[0] ?? errorMessage(error)}.`,
      );
    });
    if (response && !response.ok())
      throw new FinalFailure(`${this.name} answers ${url + path} with HTTP ${response.status()}.`, {
        seen: await this.glimpse(),
      });
  }
}

/** Several UIs, each in a page of its own. A matcher on this must hold on every one. */
export class Surfaces {
  readonly all: readonly [Surface, ...Surface[]];

  constructor(...all: [Surface, ...Surface[]]) {
    this.all = all;
  }

  async openList(): Promise<void> {
    for (const surface of this.all) await surface.openList();
  }

  async open(run: RunRef): Promise<void> {
    for (const surface of this.all) await surface.open(run);
  }
}

export function listMembers(subject: Surface | Surfaces): Surfaces['all'] {
  return 'all' in subject ? subject.all : [subject];
}
