import type { Page } from '@playwright/test';
import { z } from 'zod';
import type { Discovery } from '../../../drivers/lane/chain/orchestrator.ts';
import type { RunRef, RunStatus, StepResult } from '../../../drivers/platforms/truth.ts';
import { CheckFailure } from '../../../drivers/core/errors.ts';
import { parseJson } from '../../../drivers/core/json.ts';
import { excerpt, list } from '../../../drivers/core/text.ts';
import { Unobservable } from '../../judge.ts';
import type { RunView } from '../compare.ts';
import type { Choice } from '../decide.ts';
import { inTransit } from '../page-watch.ts';
import { testId, testIdPrefix, withId, type Shown } from '../selectors.ts';
import { Surface, type ListEntry, type SurfaceOptions } from '../surface.ts';

const stream = testId('event-stream');
const steps = testIdPrefix('step-card-');

/** The first group is CSS, and a test id there ends in its element's key. The second may use Playwright's extensions. */
const observerSelectors = {
  columns: testIdPrefix('kanban-column-cards-'),
  noRuns: testId('empty-state'),
  cards: testId('kanban-card'),
  workingCards: `${testId('kanban-column-cards-waiting')} ${testId('kanban-card')}`,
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
  step: testId('step-card-{id}'),
  agentTab: `${testId('task-detail-tabs')} [role=tab][aria-selected=false]:has-text("Agent")`,
  stepOutput: `${testId('task-detail-tabs')} div:has(> div > h4:text-is("Output")) > pre`,
  moreOutput: `${testId('task-detail-tabs')} button:has-text("Expand (")`,
  decision: `${testId('breakpoint-panel')} :text-matches("^(Approved|Rejected)$")`,
  closeStep: testId('close-detail-btn'),
  approvalStep: `${steps}:has-text("Your approval is needed")`,
  breakpointQuestion: testId('breakpoint-question'),
  answerInput: testId('custom-answer-input'),
  approveButton: testId('approve-btn'),
  // It has a button for each option of the breakpoint.
  rejectButton: testId('option-btn-Reject'),
};

type ObserverSelectors = typeof observerSelectors;

/** The page fetches no more events than this. */
const EVENT_WINDOW = 50;
const MOST_CLICKS = 200;
/** Each result takes a few clicks, so only the newest are read. */
const MOST_RESULTS = 10;

const runsSchema = z.object({ runs: z.array(z.object({ runId: z.string() })) });
const outputSchema = z.object({ text: z.string() });
const updateSchema = z.object({
  type: z.literal('update'),
  runId: z.string().optional(),
  runIds: z.array(z.string()).default([]),
});

const readKey = ({ data }: Shown): string =>
  (data.testid ?? '').replace(/^(status-badge|step-card|event-item)-/, '');
const runPath = ({ id }: RunRef): string => `/runs/${encodeURIComponent(id)}`;

/** The `Surface` of the observer, which is babysitter's dashboard of runs. */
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

  async #readBoard(): Promise<Record<'cards' | 'workingCards', Shown[]>> {
    await this.requireHealthy();
    const { columns, noRuns, cards, workingCards } = this.selectors;
    const shown = await this.readPage({ columns, noRuns, cards, workingCards }, { scroll: true });
    if (Object.values(shown).flat().length === 0) throw await this.missing('board of runs');
    return shown;
  }

  async readList(): Promise<string[]> {
    return (await this.#readBoard()).cards.map(({ data }) => data.runId ?? '');
  }

  /** A card names its status only once the run has ended. Until then, its column does. */
  override async readEntries({ id }: RunRef): Promise<ListEntry[]> {
    const shown = await this.#readBoard();
    const isOwn = ({ data }: Shown): boolean => data.runId === id;
    return shown.cards.filter(isOwn).map(({ text }) => {
      const ended = /Run status:\s*(completed|failed|halted)/.exec(text)?.[1];
      if (ended) return { label: ended, statuses: [ended as RunStatus] };
      return {
        label: shown.workingCards.some(isOwn) ? 'Working' : 'unfinished',
        statuses: ['pending', 'waiting'],
      };
    });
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

  /** The panel of one step would go on showing the last one's until its own has loaded. */
  async #closeStep(): Promise<void> {
    const close = this.page.locator(this.selectors.closeStep);
    if (await close.isVisible()) await close.click({ timeout: this.timeoutMs });
  }

  async #readAnswer(): Promise<string> {
    const { agentTab, stepOutput, moreOutput } = this.selectors;
    const [tab, output, more] = [
      this.page.locator(agentTab),
      this.page.locator(stepOutput),
      this.page.locator(moreOutput),
    ];
    await this.find('output of a step', output.or(tab));
    if (await tab.isVisible()) await tab.click({ timeout: this.timeoutMs });
    await this.find('output of a step', output);
    if (await more.isVisible()) await more.click({ timeout: this.timeoutMs });
    const text = await output.first().innerText({ timeout: this.timeoutMs });
    const parsed = parseJson(text, outputSchema);
    return parsed.ok ? parsed.value.text : text;
  }

  async #readDecision(): Promise<boolean> {
    const decision = await this.find('decision of an approval', this.page.locator(this.selectors.decision));
    return (await decision.innerText({ timeout: this.timeoutMs })).trim() === 'Approved';
  }

  override async readResults(steps: readonly StepResult[]): Promise<StepResult[]> {
    const results: StepResult[] = [];
    for (const { effectId, value } of steps.slice(-MOST_RESULTS)) {
      const card = this.page.locator(withId(this.selectors.step, effectId));
      const opener = card.and(this.page.locator('[data-status="resolved"]')).locator('button').first();
      // A step that is missing or behind is for the comparison of the steps to name.
      if (!(await opener.isVisible())) continue;
      await this.#closeStep();
      await opener.click({ timeout: this.timeoutMs });
      results.push({
        effectId,
        value: await (typeof value === 'string' ? this.#readAnswer() : this.#readDecision()),
      });
    }
    return results;
  }

  async #answer(
    text: string,
    verb: string,
    button: string,
    { id, question = '' }: Choice = {},
  ): Promise<void> {
    const { step, approvalStep, breakpointQuestion, answerInput } = this.selectors;
    const waiting = this.page.locator(approvalStep);
    const chosen = id === undefined ? waiting : waiting.and(this.page.locator(withId(step, id)));
    await this.#unfold();
    await this.#closeStep();
    await this.click('step that needs an approval', chosen.locator('button'));
    await this.find(
      `question ${excerpt(question)}`,
      this.page.locator(breakpointQuestion).filter({ hasText: question }),
    );
    await (
      await this.find('field for the answer', this.page.locator(answerInput))
    ).fill(text, { timeout: this.timeoutMs });
    await this.click(`button to ${verb}`, this.page.locator(button));
  }

  protected giveApproval(_run: RunRef, answer: string, choice?: Choice): Promise<void> {
    return this.#answer(answer, 'approve', this.selectors.approveButton, choice);
  }

  protected override giveRejection(_run: RunRef, comment: string, choice?: Choice): Promise<void> {
    return this.#answer(comment, 'reject', this.selectors.rejectButton, choice);
  }

  /** Requires that the observer's server finds the run by itself. `toBeDiscoveredBy` calls this. */
  async discover(run: RunRef): Promise<string> {
    const response = await this.page.request
      .get(`${await this.url()}/api/runs`, { timeout: this.timeoutMs })
      .catch(async (error: unknown) => {
        await this.server?.requireRunning({ connectionBroke: true });
        throw error;
      });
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
