import type { Page } from '@playwright/test';
import { phaseToState } from '../../../drivers/platforms/kradle/schema.ts';
import { toStatus, type RunRef } from '../../../drivers/platforms/truth.ts';
import { FinalFailure } from '../../../drivers/core/errors.ts';
import type { RunView } from '../compare.ts';
import { testId, testIdPrefix } from '../selectors.ts';
import { Surface, type SurfaceOptions, type Traits } from '../surface.ts';

/** The first group is CSS, and the second may use Playwright's extensions. `{id}` is a run's or an approval's name. */
const kradleSelectors = {
  board: testId('kanban-board'),
  cards: `${testIdPrefix('card-')}[data-card-column]`,

  errorPage: ':is(div, section, main):has(> h2:text-is("Something went wrong"))',
  inquiry: testId('inquiry-{id}'),
  approveInquiry: testId('inquiry-opt-{id}-approve'),
  rejectInquiry: testId('inquiry-opt-{id}-deny'),
  runList: 'h2:text-is("Dispatch runs")',
  runRows: 'li:has(a[href*="/agents/runs/"]):has-text("Phase:")',
  nextPage: 'main :is(a[rel="next"], a:text-matches("^(next|older)", "i"))',
  cancelButton: 'role=button[name="Cancel run {id}"]',
  deleteButton: 'role=button[name="Delete run {id}"]',
  confirmDeleteButton: 'role=button[name="Confirm delete run {id}"]',
  inbox: 'h1:text-is("Approval inbox")',
  approveButton: 'role=button[name="Approve approval request {id}"]',
  rejectButton: 'role=button[name="Deny approval request {id}"]',
  decisions: 'details .resourceRow .pill',
  detailPhase: '.cardTitle:has(h3:text-is("{id}")) .pill',
  detailNotFound: 'h3:text-is("Run {id} not found")',
  signIn: 'h1:has-text("Sign in")',
};

type KradleSelectors = typeof kradleSelectors;

export interface KradleOptions extends Omit<SurfaceOptions<KradleSelectors>, 'name'> {
  org: string;
}

export const KRADLE_TRAITS: Traits<KradleSelectors> = {
  name: 'kradle-web',
  selectors: kradleSelectors,
  cannot: {
    'ui.events': 'it shows the phase of a run, not its events',
    'ui.comment': 'it has no field for a comment',
    'ui.text': 'it shows nothing that a user or an agent wrote',
  },
};

export function toView(label: string, phases: readonly string[]): RunView {
  return { label, phases, statuses: phases.flatMap((phase) => phaseToState(phase) ?? []).map(toStatus) };
}

/** What the pages of one org in kradle-web share. The page's browser context must be signed in. */
export abstract class KradleSurface extends Surface<KradleSelectors> {
  protected readonly orgPath: string;

  constructor(name: string, page: Page, options: KradleOptions) {
    super({ ...KRADLE_TRAITS, name }, page, options);
    this.orgPath = `/orgs/${encodeURIComponent(options.org)}`;
  }

  override async requireHealthy(): Promise<void> {
    await super.requireHealthy();
    if (await this.shows(this.selectors.signIn))
      throw new FinalFailure(`${this.name} asks to sign in.`, { seen: this.page.url() });
  }

  protected giveApproval(run: RunRef): Promise<void> {
    return this.press(run, 'approve');
  }

  protected override giveRejection(run: RunRef): Promise<void> {
    return this.press(run, 'reject');
  }

  protected abstract press(run: RunRef, verb: 'approve' | 'reject'): Promise<void>;

  protected approvalName({ id, approval }: RunRef): string {
    if (approval) return approval;
    throw new FinalFailure(`${this.name} knows an approval only by its name, and the run ${id} has none.`);
  }
}
