import type { Page } from '@playwright/test';
import { z } from 'zod';
import type { Discovery } from '../../../drivers/lane/chain/orchestrator.ts';
import type { RunRef, RunStatus } from '../../../drivers/platforms/truth.ts';
import type { RecordedTask } from '../../../drivers/platforms/record.ts';
import { CheckFailure } from '../../../drivers/core/errors.ts';
import { parseJson } from '../../../drivers/core/json.ts';
import { excerpt, list } from '../../../drivers/core/text.ts';
import { Unobservable } from '../../judge.ts';
import type { RunView } from '../compare.ts';
import { inTransit } from '../page-watch.ts';
import { testId, testIdPrefix, withId, type Shown } from '../selectors.ts';
import { Surface, type SurfaceOptions } from '../surface.ts';
import { findRecord } from '../truth.ts';

const stream = testId('event-stream');
const steps = testIdPrefix('step-card-');

/** The first group is CSS, and a test id there ends in its element's key. The second may use Playwright's extensions. */
const observerSelectors = {
  columns: testIdPrefix('kanban-column-cards-'),
  noRuns: testId('empty-state'),
  cards: testId('kanban-card'),
  // Step cards have status badges too, with other statuses.
  runStatus: `${testId('pipeline-view')} :is(${['pending', 'waiting', 'completed', 'failed'].map((status) => testId(`status-badge-${status}`)).join(', ')})`,
  outcome: testId('outcome-banner'),
  steps,
  events: `${stream} ${testIdPrefix('event-item-')}`,

  errorPage: `${testId('run-error-message')}, ${testId('kanban-board-error')}, div:has(> h2:text-is("Something went wrong"))`,
  cardLink: `${testId('kanban-card')}[data-run-id="{id}"] ${testId('kanban-card-link')}`,
  streamIsLive: `${testId('sse-status')}:has-text("Live")`,
  moreEvents: `${stream} button:has-text("remaining)")`,
  collapsedEvents: `${stream} button:only-child:has(> span:text-matches("^[0-9]+x$"))`,
  moreSteps: testId('show-all-tasks-btn'),
  approvalStep: `${steps}:has-text("Your approval is needed")`,
  breakpointQuestion: testId('breakpoint-question'),
  answerInput: testId('custom-answer-input'),
  approveButton: testId('approve-btn'),
};

type ObserverSelectors = typeof observerSelectors;

/** The page fetches no more events than this. */
const EVENT_WINDOW = 50;
const MOST_CLICKS = 200;

const runsSchema = z.object({ runs: z.array(z.object({ runId: z.string() })) });
const updateSchema = z.object({
  type: z.literal('update'),
  runId: z.string().optional(),
  runIds: z.array(z.string()).default([]),
});

const readKey = ({ data }: Shown): string =>
  (data.testid ?? '').replace(/^(status-badge|step-card|event-item)-/, '');
const runPath = ({ id }: RunRef): string => `/runs/${encodeURIComponent(id)}`;

async function listApprovals(run: RunRef): Promise<RecordedTask[]> {
  return ((await findRecord(run))?.tasks ?? []).filter(({ kind }) => kind === 'approval');
}

/** The observer dashboard. */
export class Observer extends Surface<ObserverSelectors> implements Discovery {
  static readonly traits = { name: 'observer', selectors: observerSelectors, cannot: {} };

  override readonly announces = (frame: string, { id }: RunRef): boolean => {
    const update = parseJson(frame, updateSchema);
    return update.ok && [update.value.runId, ...update.value.runIds].includes(id);
  };

  constructor(page: Page, options: SurfaceOptions<ObserverSelectors>) {
    super(Observer.traits, page, options);
  }

  /** The same as `openList`. */
  openBoard(): Promise<void> {
    return this.openList();
  }

  async readList(): Promise<string[]> {
    await this.requireHealthy();
    const { columns, noRuns, cards } = this.selectors;
    const shown = await this.readPage({ columns, noRuns, cards }, { scroll: true });
    if (Object.values(shown).flat().length === 0) throw await this.missing('board of runs');
    return shown.cards.map(({ data }) => data.runId ?? '');
  }

  /** By its card when that is in sight, as a user would, and else by its address. */
  protected async visit(run: RunRef): Promise<void> {
    const link = this.page.locator(withId(this.selectors.cardLink, run.id));
    if (await link.isVisible()) await link.click({ timeout: this.timeoutMs });
    else await this.goto(runPath(run));
  }

  protected override awaitUpdates(): Promise<unknown> {
    return this.find('live connection to its update stream', this.page.locator(this.selectors.streamIsLive));
  }

  /** Paging comes first, since a group is only known by its place in the list. */
  async #unfold(): Promise<void> {
    const { moreSteps, moreEvents, collapsedEvents } = this.selectors;
    const buttons = [moreSteps, moreEvents, collapsedEvents].map((selector) => this.page.locator(selector));
    // Most runs are short, and one look shows that nothing is folded.
    if (
      (await buttons
        .reduce((any, one) => any.or(one))
        .count()
        .catch(inTransit)) === 0
    )
      return;
    let clicks = 0;
    for (const button of buttons.map((all) => all.first()))
      while ((await button.isVisible()) && clicks++ < MOST_CLICKS)
        await button.click({ timeout: this.timeoutMs }).catch(inTransit);
  }

  async read(run: RunRef, whole = false): Promise<RunView> {
    this.requireOnPage(run, new URL(this.page.url()).pathname.endsWith(runPath(run)));
    await this.requireHealthy();
    if (whole) await this.#unfold();
    const { runStatus, outcome, events, steps, approvalStep } = this.selectors;
    const shown = await this.readPage({ runStatus, outcome, events, steps });
    const [badge] = shown.runStatus;
    if (!badge) throw await this.missing('run status');
    return {
      label: readKey(badge),
      statuses: [readKey(badge) as RunStatus],
      outcome: shown.outcome[0]?.data.status ?? null,
      approvalPending: await this.shows(approvalStep),
      events: shown.events.map((item) => ({ seq: Number(readKey(item)), type: item.data.eventType ?? '' })),
      eventWindow: EVENT_WINDOW,
      steps: shown.steps.map((step) => ({ effectId: readKey(step), status: step.data.status ?? '' })),
    };
  }

  override async showsApproval(run: RunRef): Promise<boolean> {
    return (await this.read(run, true)).approvalPending === true;
  }

  protected async giveApproval(run: RunRef, answer: string): Promise<void> {
    const { approvalStep, breakpointQuestion, answerInput, approveButton } = this.selectors;
    const question = (await listApprovals(run)).find(({ status }) => status === 'requested')?.prompt ?? '';
    await this.#unfold();
    await this.click('step that needs an approval', this.page.locator(approvalStep).locator('button'));
    await this.find(
      `question ${excerpt(question)}`,
      this.page.locator(breakpointQuestion).filter({ hasText: question }),
    );
    await (
      await this.find('field for the answer', this.page.locator(answerInput))
    ).fill(answer, { timeout: this.timeoutMs });
    await this.click('button to approve', this.page.locator(approveButton));
  }

  protected override async confirmApproval(run: RunRef, answer: string): Promise<void> {
    const given = (await listApprovals(run)).findLast(({ status }) => status !== 'requested');
    // A cluster's record has no values.
    if (!given || !('value' in given)) return;
    const expected = z.object({ approved: z.literal(true), answer: z.literal(answer) });
    if (expected.safeParse(given.value).success) return;
    throw new CheckFailure('The answer was not stored as it was given.', {
      expected: JSON.stringify({ approved: true, answer }),
      seen: JSON.stringify(given.value),
    });
  }

  async discover(run: RunRef): Promise<string> {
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
}
