import type { Page } from '@playwright/test';
import type { RunRef } from '../../../drivers/platforms/truth.ts';
import { CheckFailure } from '../../../drivers/core/errors.ts';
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

  protected visit(): Promise<void> {
    return Promise.resolve();
  }

  /** The phase of each run. */
  async #rows(): Promise<Map<string, string>> {
    await this.#load('/agents/runs', 'run list', this.selectors.runList);
    const rows = this.page.locator(this.selectors.runRows).filter({ visible: true });
    const read = rows.evaluateAll((items) =>
      items.map((row): [string, string] => [
        row.querySelector('a')?.textContent.trim() ?? '',
        /Phase: (\w+)/.exec((row as HTMLElement).innerText)?.[1] ?? '',
      ]),
    );
    return new Map(await read.catch(inTransit));
  }

  async readList(): Promise<string[]> {
    return [...(await this.#rows()).keys()];
  }

  async read(run: RunRef): Promise<RunView> {
    const phase = (await this.#rows()).get(run.id);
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

  protected async giveApproval(run: RunRef): Promise<void> {
    await this.eventually(async () => {
      if (!(await this.showsApproval(run)))
        throw new CheckFailure(`The inbox of ${this.name} does not hold the approval.`);
    });
    const button = withId(this.selectors.approveButton, this.approvalName(run));
    await this.click('button to approve', this.page.locator(button));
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
