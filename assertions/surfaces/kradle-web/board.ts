import type { Page } from '@playwright/test';
import type { RunRef } from '../../../drivers/platforms/truth.ts';
import { Unobservable } from '../../judge.ts';
import type { RunView } from '../compare.ts';
import { withId } from '../selectors.ts';
import { KradleSurface, toView, type KradleOptions } from './kradle-surface.ts';

const PHASES: Record<string, string[] | undefined> = {
  backlog: ['Pending', 'Queued', 'Failed', 'Cancelled'],
  do: ['Running'],
  'human-review': ['AwaitingApproval'],
  approved: ['Completed', 'Succeeded'],
};

/** An org's board in kradle-web. It keeps itself up to date by polling. */
export class KradleBoard extends KradleSurface {
  #fetches = 0;

  constructor(page: Page, options: KradleOptions) {
    super('kradle-web board', page, options);
    page.on('requestfinished', (request) => {
      if (!new URL(request.url()).pathname.endsWith('/api/controller')) return;
      request.response().then(
        (response) => response?.ok() && this.#fetches++,
        () => undefined,
      );
    });
  }

  protected override async visitList(): Promise<void> {
    this.#fetches = 0;
    await this.goto(this.orgPath);
  }

  protected visit(): Promise<void> {
    return this.visitList();
  }

  /** The column of each run. */
  async #cards(): Promise<Map<string, string>> {
    await this.requireHealthy();
    const fetches = this.#fetches;
    const { board, cards } = await this.readPage(
      { board: this.selectors.board, cards: this.selectors.cards },
      { scroll: true },
    );
    if (board.length === 0) throw await this.missing('board');
    // It renders before its data arrives. By the second answer it has shown the first.
    if (cards.length === 0 && fetches < 2) throw new Unobservable(`${this.name} has not loaded its runs.`);
    return new Map(
      cards.map(({ data }) => [(data.testid ?? '').replace(/^card-/, ''), data.cardColumn ?? '']),
    );
  }

  async readList(): Promise<string[]> {
    return [...(await this.#cards()).keys()];
  }

  async read(run: RunRef): Promise<RunView> {
    const column = (await this.#cards()).get(run.id);
    if (column === undefined) throw await this.missing(`card of the run ${run.id}`);
    const approvalPending =
      run.approval === undefined ? undefined : await this.shows(withId(this.selectors.inquiry, run.approval));
    return { ...toView(`"${column}"`, PHASES[column] ?? []), approvalPending };
  }

  override showsApproval(run: RunRef): Promise<boolean> {
    return super.showsApproval({ ...run, approval: this.approvalName(run) });
  }

  protected press(run: RunRef, verb: 'approve' | 'reject'): Promise<void> {
    const button = withId(this.selectors[`${verb}Inquiry`], this.approvalName(run));
    return this.click(`button to ${verb}`, this.page.locator(button));
  }
}
