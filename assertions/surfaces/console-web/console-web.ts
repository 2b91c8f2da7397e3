import type { Page } from '@playwright/test';
import type { RunRef, RunStatus } from '../../../drivers/platforms/truth.ts';
import { excerpt } from '../../../drivers/core/text.ts';
import { toTurns, type RunView } from '../compare.ts';
import type { Choice } from '../decide.ts';
import { testId, testIdPrefix, withId } from '../selectors.ts';
import { Surface, type ListEntry, type SurfaceOptions } from '../surface.ts';

/** Provisional: these have met no real console-web. The first group is CSS; the second may use Playwright's extensions. */
const consoleSelectors = {
  threads: testIdPrefix('thread-row-'),
  thread: testId('thread-row-{id}'),
  timeline: '[data-timeline-root]',
  rows: '[data-timeline-root] [data-timeline-row-id]',
  messages: '[data-timeline-root] [data-message-id]',

  errorPage: 'div:has(> h2:text-is("Something went wrong"))',
  approval: 'role=group[name=/^(Command|File read|File change) approval$/]',
  approvalDetail: '[data-approval-detail="complete"]',
  approveButton: 'role=button[name="Approve"]',
  rejectButton: 'role=button[name="Decline"]',
  composer: testId('composer-editor'),
  sendButton: 'role=button[name=/^(Send|Submit) message$/]',
  stopButton: 'role=button[name="Stop generation"]',
};

type ConsoleSelectors = typeof consoleSelectors;

const LABELS: Record<string, RunStatus | undefined> = {
  Working: 'waiting',
  Approval: 'waiting',
  Input: 'waiting',
  Waiting: 'pending',
  Failed: 'failed',
  Done: 'completed',
};

/** The `Surface` of console-web. It is provisional, and assumes that a run is a thread with the same id. */
export class ConsoleWeb extends Surface<ConsoleSelectors> {
  static readonly traits = {
    name: 'console-web',
    selectors: consoleSelectors,
    cannot: {
      'ui.events': "it shows a thread's messages, not the journal's events",
      'ui.comment': 'its approvals have buttons only',
    },
  };

  /** Its frames have no known format yet, but one about a thread has to name it. */
  override readonly announces = (frame: string, { id }: RunRef): boolean => frame.includes(id);

  constructor(page: Page, options: SurfaceOptions<ConsoleSelectors>) {
    super(ConsoleWeb.traits, page, options);
  }

  /** It has no known sign of an empty list, so one without threads counts as not loaded. */
  async #readThreads(): Promise<{ id: string; text: string }[]> {
    await this.requireHealthy();
    const { threads } = await this.readPage({ threads: this.selectors.threads }, { scroll: true });
    if (threads.length === 0) throw await this.missing('thread');
    return threads.map(({ data, text }) => ({ id: (data.testid ?? '').replace(/^thread-row-/, ''), text }));
  }

  async readList(): Promise<string[]> {
    return (await this.#readThreads()).map(({ id }) => id);
  }

  async #toEntry(row: string): Promise<ListEntry> {
    // A title may hold any word, so the label is a line of its own.
    const label = row
      .split('\n')
      .map((line) => line.trim())
      .findLast((line) => Object.hasOwn(LABELS, line));
    const status = LABELS[label ?? ''];
    if (!label || !status) throw await this.missing('status of the thread');
    return { label, statuses: [status] };
  }

  override async readEntries(run: RunRef): Promise<ListEntry[]> {
    const entries = (await this.#readThreads()).filter(({ id }) => id === run.id);
    return Promise.all(entries.map(({ text }) => this.#toEntry(text)));
  }

  /** Scrolls to the thread's row, and returns its text. */
  async #row(run: RunRef): Promise<string> {
    await this.requireHealthy();
    const thread = withId(this.selectors.thread, run.id);
    const [row] = (
      await this.readPage({ threads: this.selectors.threads, thread }, { scroll: true, until: thread })
    ).thread;
    if (!row) throw await this.missing(`thread ${run.id}`);
    return row.text;
  }

  #isOn({ id }: RunRef): boolean {
    return new URL(this.page.url()).pathname.endsWith(`/${encodeURIComponent(id)}`);
  }

  /** By its row, since the address also needs the id of its environment. */
  protected async visit(run: RunRef): Promise<void> {
    const row = withId(this.selectors.thread, run.id);
    const elsewhere = this.page.url().startsWith(`${await this.url()}/`) && !this.#isOn(run);
    if (!elsewhere || !(await this.shows(row))) await this.goto('/');
    await this.eventually(() => this.#row(run));
    await this.page.locator(row).first().click({ timeout: this.timeoutMs });
  }

  async read(run: RunRef, whole = false): Promise<RunView> {
    this.requireOnPage(run, this.#isOn(run));
    const entry = await this.#toEntry(await this.#row(run));
    const { timeline } = await this.readPage({ timeline: this.selectors.timeline });
    if (timeline.length === 0) throw await this.missing('timeline');
    return {
      ...entry,
      approvalPending: await this.shows(this.selectors.approval),
      ...(whole && (await this.#readTexts())),
    };
  }

  async #readTexts(): Promise<Pick<RunView, 'answers' | 'turns'>> {
    if (!this.showsSessions) return { answers: await this.messages('assistant') };
    return { turns: toTurns(await this.readMessages(this.selectors.messages, '[data-message-role="user"]')) };
  }

  protected override async givePrompt(text: string): Promise<void> {
    const field = await this.find('field for a prompt', this.page.locator(this.selectors.composer));
    await field.fill(text, { timeout: this.timeoutMs });
    await this.click('button to send', this.page.locator(this.selectors.sendButton));
  }

  protected override giveStop(): Promise<void> {
    return this.click('button to stop the turn', this.page.locator(this.selectors.stopButton));
  }

  async #timeline(selector: string, attribute: string, value: string): Promise<string[]> {
    const { wanted } = await this.readPage({ rows: this.selectors.rows, wanted: selector }, { scroll: true });
    return wanted.filter(({ data }) => data[attribute] === value).map(({ text }) => text);
  }

  /**
   * Gives the texts of the open thread's messages of this role, in no set order. It includes those that are out of
   * sight.
   */
  messages(role: 'user' | 'assistant'): Promise<string[]> {
    return this.#timeline(this.selectors.messages, 'messageRole', role);
  }

  /** Gives the texts of the open thread's tool calls. */
  toolCalls(): Promise<string[]> {
    return this.#timeline(this.selectors.rows, 'timelineRowKind', 'work');
  }

  /** Whether the open thread shows that the agent is at work. */
  isTurnRunning(): Promise<boolean> {
    return this.shows(this.selectors.stopButton);
  }

  async #press(verb: string, button: string, { question = '' }: Choice = {}): Promise<void> {
    const { approval, approvalDetail } = this.selectors;
    await this.find('pending approval', this.page.locator(approval));
    const has = this.page.locator(approvalDetail).filter({ hasText: question });
    const chosen = await this.find(
      `question ${excerpt(question)}`,
      this.page.locator(approval).filter({ has }),
    );
    // With one approval in sight, the buttons may stand outside its group.
    const inside = chosen.locator(button);
    await this.click(`button to ${verb}`, (await inside.count()) > 0 ? inside : this.page.locator(button));
  }

  protected giveApproval(_run: RunRef, _answer: string, choice?: Choice): Promise<void> {
    return this.#press('approve', this.selectors.approveButton, choice);
  }

  protected override giveRejection(_run: RunRef, _comment: string, choice?: Choice): Promise<void> {
    return this.#press('reject', this.selectors.rejectButton, choice);
  }
}
