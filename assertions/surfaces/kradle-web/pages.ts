import type { Page, Response } from '@playwright/test';
import type { RunRef } from '../../../drivers/platforms/truth.ts';
import { CheckFailure, FinalFailure } from '../../../drivers/core/errors.ts';
import { check } from '../../../drivers/core/tracer.ts';
import { CLUSTER_INTERVAL_MS, type ClusterRun } from '../../../drivers/lane/chain/cluster.ts';
import type { RunView } from '../compare.ts';
import { inTransit } from '../page-watch.ts';
import { withId } from '../selectors.ts';
import { KRADLE_TRAITS, KradleSurface, toView, type KradleOptions } from './kradle-surface.ts';

/** An org's run list, run detail and approval inbox in kradle-web. The server renders them, so each look loads one again. */
export class KradlePages extends KradleSurface {
  override readonly cannot = {
    ...KRADLE_TRAITS.cannot,
    'ui.stream': 'its pages are rendered on the server, and are read by loading them again',
  };

  override readonly intervalMs = CLUSTER_INTERVAL_MS;

  constructor(page: Page, options: KradleOptions) {
    super('kradle-web pages', page, options);
  }

  async #load(path: string, what: string, sign: string): Promise<void> {
    await this.goto(this.orgPath + path);
    await this.find(what, this.page.locator(sign));
  }

  protected override visitList(): Promise<void> {
    return Promise.resolve();
  }

  /** Reading the list goes through its pages, and a user waits on the first. */
  override async openList(): Promise<void> {
    await super.openList();
    if (new URL(this.page.url()).search) await this.#load('/agents/runs', 'run list', this.selectors.runList);
  }

  protected visit(): Promise<void> {
    return Promise.resolve();
  }

  #openRows(): Promise<[id: string, phase: string][]> {
    const rows = this.page.locator(this.selectors.runRows).filter({ visible: true });
    const read = rows.evaluateAll((items) =>
      items.map((row): [string, string] => [
        row.querySelector('a')?.textContent.trim() ?? '',
        /Phase: (\w+)/.exec((row as HTMLElement).innerText)?.[1] ?? '',
      ]),
    );
    return read.catch(inTransit);
  }

  /** The phase of each run, through all pages of the list, or up to the page that has `wanted`. */
  async #rows(wanted?: string): Promise<Map<string, string>> {
    const phases = new Map<string, string>();
    await this.#load('/agents/runs', 'run list', this.selectors.runList);
    for (;;) {
      const known = phases.size;
      for (const [id, phase] of await this.#openRows()) phases.set(id, phase);
      if (phases.size === known || phases.has(wanted ?? '') || !(await this.shows(this.selectors.nextPage)))
        return phases;
      const href = await this.page.locator(this.selectors.nextPage).first().getAttribute('href');
      const { pathname, search } = new URL(href ?? '', this.page.url());
      await this.#load(
        pathname.slice(pathname.indexOf('/agents/')) + search,
        'run list',
        this.selectors.runList,
      );
    }
  }

  async readList(): Promise<string[]> {
    return [...(await this.#rows()).keys()];
  }

  override async readOpenList(): Promise<string[]> {
    await this.find('run list', this.page.locator(this.selectors.runList));
    return (await this.#openRows()).map(([id]) => id);
  }

  async read(run: RunRef): Promise<RunView> {
    const phase = (await this.#rows(run.id)).get(run.id);
    if (phase === undefined) throw await this.missing(`row of the run ${run.id}`);
    return toView(phase, [phase]);
  }

  /** The phase on the run's detail page. Undefined when that page says that there is no such run. */
  async readDetail({ id }: RunRef): Promise<string | undefined> {
    const locate = (selector: string): ReturnType<Page['locator']> => this.page.locator(withId(selector, id));
    const phase = locate(this.selectors.detailPhase);
    await this.goto(`${this.orgPath}/agents/runs/${encodeURIComponent(id)}`);
    await this.find('detail of the run', phase.or(locate(this.selectors.detailNotFound)));
    // Not its innerText, which CSS puts in capitals.
    return (await phase.allTextContents())[0]?.trim();
  }

  override async showsApproval(run: RunRef): Promise<boolean> {
    await this.#load('/agents/approvals', 'approval inbox', this.selectors.inbox);
    return this.shows(withId(this.selectors.approveButton, this.approvalName(run)));
  }

  protected async press(run: RunRef, verb: 'approve' | 'reject'): Promise<void> {
    await this.eventually(async () => {
      if (!(await this.showsApproval(run)))
        throw new CheckFailure(`The inbox of ${this.name} does not hold the approval.`);
    });
    const button = withId(this.selectors[`${verb}Button`], this.approvalName(run));
    await this.click(`button to ${verb}`, this.page.locator(button));
  }

  /** The outcome of each decided approval in the open inbox, in lower case. They stand in a group that is folded up. */
  async readDecisions(): Promise<string[]> {
    const shown = await this.page.locator(this.selectors.decisions).allTextContents().catch(inTransit);
    return shown.map((text) => text.trim().toLowerCase());
  }

  /** Cancels the run with the button in its row. */
  cancel(run: ClusterRun): Promise<void> {
    const isDone = async (): Promise<boolean> => (await run.truth()).phase === 'Cancelled';
    return this.#act('Cancel', run, isDone, this.selectors.cancelButton);
  }

  /** Deletes a run that has ended, with the button in its row. */
  delete(run: ClusterRun): Promise<void> {
    const { deleteButton, confirmDeleteButton } = this.selectors;
    const isDone = async (): Promise<boolean> => !(await run.exists());
    return this.#act('Delete', run, isDone, deleteButton, confirmDeleteButton);
  }

  #act(
    label: string,
    run: RunRef,
    isDone: () => Promise<boolean>,
    ...buttons: [string, ...string[]]
  ): Promise<void> {
    const what = `${label} button`;
    let refusal: number | undefined;
    const listen = (response: Response): void => {
      if (
        response.request().method() !== 'GET' &&
        response.url().includes(run.id) &&
        response.status() >= 400
      )
        refusal = response.status();
    };
    const act = async (): Promise<void> => {
      await this.eventually(async () => {
        await this.read(run);
        if (!(await this.shows(withId(buttons[0], run.id)))) throw await this.missing(what);
      });
      for (const button of buttons) await this.click(what, this.page.locator(withId(button, run.id)));
      await this.eventually(async () => {
        if (refusal)
          throw new FinalFailure(`The ${what} of a run fails with HTTP ${refusal}.`, {
            seen: await this.glimpse(),
          });
        if (!(await isDone())) throw new CheckFailure(`The ${what} of a run has no effect on its resource.`);
      });
    };
    this.page.on('response', listen);
    return check(this.tracer, 'ui.action', act, () => ({ note: `the ${what} works` })).finally(() =>
      this.page.off('response', listen),
    );
  }

  /** The first of the run list and the inbox whose HTML names the run, whether it shows or not. */
  async pageNaming({ id }: RunRef): Promise<string | undefined> {
    for (const path of ['/agents/runs', '/agents/approvals']) {
      await this.goto(this.orgPath + path);
      if ((await this.page.content()).includes(id)) return this.glimpse();
    }
    return undefined;
  }

  /** For a page that is not signed in. Returns the first of the org's pages that does not just ask for that. */
  async pageOpenToAll({ id }: RunRef): Promise<string | undefined> {
    const detail = `/agents/runs/${encodeURIComponent(id)}`;
    for (const path of ['', '/agents/runs', '/agents/approvals', detail]) {
      await this.goto(this.orgPath + path);
      // The way back to the detail page names the run, as the visitor did.
      const leaks = path !== detail && (await this.page.content()).includes(id);
      if (leaks || !(await this.shows(this.selectors.signIn))) return this.glimpse();
    }
    return undefined;
  }
}
