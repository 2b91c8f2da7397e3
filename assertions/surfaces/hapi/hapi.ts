import type { Page } from '@playwright/test';
import { UsageError } from '../../../drivers/core/errors.ts';
import type { RunRef, RunStatus } from '../../../drivers/platforms/truth.ts';
import { toTurns, type RunView } from '../compare.ts';
import { testId } from '../selectors.ts';
import { Surface, type SurfaceOptions } from '../surface.ts';

/** The first group is CSS; the second may use Playwright's extensions. */
const hapiSelectors = {
  status: 'span.h-2.w-2.rounded-full + span.whitespace-nowrap.text-xs',
  prompts: '[data-hapi-message-role="user"] .aui-md',
  texts: '[data-hapi-message-role] .aui-md',

  errorPage: 'text=/^Something went wrong/',
  composer: testId('rich-composer-input'),
  hintButton: 'role=button[name="Got it"]',
  sendButton: 'role=button[name="Send"]',
  stopButton: 'role=button[name="Abort"]',
  approveButton: 'role=button[name="Allow"]',
  rejectButton: 'role=button[name="Deny"]',
};

type HapiSelectors = typeof hapiSelectors;

/** While the agent works, the label is one of many words. */
const LABELS: Record<string, RunStatus[] | undefined> = {
  online: ['pending'],
  offline: ['completed', 'failed', 'halted'],
};

/** The web app of HAPI's hub. */
export class HapiWeb extends Surface<HapiSelectors> {
  static readonly traits = {
    name: 'HAPI',
    selectors: hapiSelectors,
    cannot: {
      'ui.listed': 'its list shows no ids',
      'ui.events': 'it shows messages, not events',
      'ui.comment': 'its requests have buttons only',
    },
  };

  /** Its frames of the type "session-updated" are also heartbeats, and so prove no change. */
  override readonly announces = (frame: string, { id }: RunRef): boolean =>
    frame.includes(id) && frame.includes('"message-received"');

  constructor(page: Page, options: SurfaceOptions<HapiSelectors>) {
    super(HapiWeb.traits, page, options);
  }

  readList(): Promise<string[]> {
    throw new UsageError(`${this.name} cannot be asked for its list: ${HapiWeb.traits.cannot['ui.listed']}.`);
  }

  protected async visit({ id }: RunRef): Promise<void> {
    // On first use a hint lies over the page.
    const hint = this.page.locator(this.selectors.hintButton).first();
    await this.page.removeLocatorHandler(hint);
    await this.page.addLocatorHandler(hint, () => hint.click());
    await this.goto(`/sessions/${id}`);
  }

  protected override awaitUpdates(): Promise<void> {
    return this.eventually(async () => {
      if (this.watch.frames.length === 0 && (await this.watch.session))
        throw await this.missing('sign of its update stream');
    });
  }

  async read(run: RunRef, whole = false): Promise<RunView> {
    this.requireOnPage(run, new URL(this.page.url()).pathname.endsWith(`/${run.id}`));
    await this.requireHealthy();
    const { status, prompts, texts, approveButton } = this.selectors;
    const label = (await this.readPage({ status })).status[0]?.text;
    if (!label) throw await this.missing('status of the session');
    return {
      label,
      statuses: LABELS[label] ?? ['waiting'],
      approvalPending: await this.shows(approveButton),
      turns: whole ? toTurns(await this.readMessages(texts, prompts)) : undefined,
    };
  }

  protected override async givePrompt(text: string): Promise<void> {
    await (
      await this.find('field for a prompt', this.page.locator(this.selectors.composer))
    ).fill(text, { timeout: this.timeoutMs });
    await this.click('button to send', this.page.locator(this.selectors.sendButton));
  }

  protected override giveStop(): Promise<void> {
    return this.click('button to stop the turn', this.page.locator(this.selectors.stopButton));
  }

  protected giveApproval(): Promise<void> {
    return this.click('button to approve', this.page.locator(this.selectors.approveButton));
  }

  protected override giveRejection(): Promise<void> {
    return this.click('button to reject', this.page.locator(this.selectors.rejectButton));
  }
}
