import type { Page } from '@playwright/test';
import { z } from 'zod';
import { callOwn } from '../../drivers/core/user-code.ts';
import { fill } from '../../drivers/core/text.ts';
import type { RunRef } from '../../drivers/platforms/truth.ts';
import { toProblem, UsageError } from '../../drivers/core/errors.ts';
import { viewSchema, type OwnPageObject, type OwnSessionPage } from '../../drivers/config/surface.ts';
import { Unobservable } from '../judge.ts';
import { toTurns, type RunView } from './compare.ts';
import type { Choice } from './decide.ts';
import { Surface, type ListEntry, type SurfaceOptions } from './surface.ts';

const NOTHING = ':not(*)';
const splitAddress = (address: string): string[] => address.split(/[/?#=&]/);

/** A UI that the config describes under `surfaces`. */
export class OwnSurface extends Surface {
  override readonly announces: Surface['announces'];
  readonly #settings: OwnPageObject & Partial<OwnSessionPage>;

  constructor(name: string, page: Page, settings: OwnPageObject, options: Omit<SurfaceOptions, 'selectors'>) {
    const { errorPage = NOTHING, cannot = {} } = settings;
    super({ name, selectors: { errorPage }, cannot }, page, options);
    this.#settings = settings;
    const announces = settings.announces?.bind(settings);
    this.announces = announces && ((frame, { id }) => announces(frame, id));
    // The config's functions may wait on a locator, which has no limit of its own.
    page.setDefaultTimeout(this.timeoutMs);
  }

  /** A page that could not be read shows nothing to be absent, so it fails a negated matcher too. */
  async #look<T>(
    name: 'readList' | 'readRun' | 'readListStatus',
    result: z.ZodType<T>,
    what: string,
    id = '',
  ): Promise<T> {
    await this.requireHealthy();
    const seen = await callOwn(`surfaces.${this.name}.${name}`, result.optional(), () =>
      this.#settings[name]?.(this.page, id),
    ).catch(async (error: unknown) => {
      throw new Unobservable(toProblem(error).message, { seen: await this.glimpse() });
    });
    if (seen === undefined) throw await this.missing(what);
    return seen;
  }

  protected override visitList(): Promise<void> {
    return this.goto(this.#settings.listPath ?? '/');
  }

  protected visit({ id }: RunRef): Promise<void> {
    return this.goto(fill(this.#settings.runPath, { id: encodeURIComponent(id) }));
  }

  readList(): Promise<string[]> {
    return this.#look('readList', z.array(z.string()), 'list of runs');
  }

  override async readEntries({ id }: RunRef): Promise<ListEntry[]> {
    const entries = (await this.readList()).filter((listed) => listed === id);
    if (entries.length === 0) return [];
    const label = await this.#look('readListStatus', viewSchema.shape.status, 'status in its list', id);
    return entries.map(() => ({ label, statuses: [label] }));
  }

  async read(run: RunRef): Promise<RunView> {
    // The page may have added to its address, as with a tab or a trailing slash.
    const idPart = splitAddress(this.#settings.runPath).find((part) => part.includes('{id}')) ?? '';
    const wanted = fill(idPart, { id: encodeURIComponent(run.id) });
    this.requireOnPage(run, splitAddress(this.page.url()).includes(wanted));
    const { status, messages, ...shown } = await this.#look('readRun', viewSchema, 'run');
    return { ...shown, turns: messages && toTurns(messages), label: status, statuses: [status] };
  }

  override async showsApproval(run: RunRef): Promise<boolean> {
    const { approvalPending } = await this.read(run);
    if (approvalPending !== undefined) return approvalPending;
    throw new Unobservable(`The config's surfaces.${this.name}.readRun says nothing of approvalPending.`);
  }

  protected override async givePrompt(text: string): Promise<void> {
    await callOwn('sessionPage.send', z.unknown(), () => this.#settings.send?.(this.page, text));
  }

  protected override async giveStop(): Promise<void> {
    await callOwn('sessionPage.stop', z.unknown(), () => this.#settings.stop?.(this.page));
  }

  protected async giveApproval(_run: RunRef, answer: string, choice?: Choice): Promise<void> {
    if (!this.#settings.approve) throw new UsageError(`The config has no surfaces.${this.name}.approve.`);
    await callOwn(`surfaces.${this.name}.approve`, z.unknown(), () =>
      this.#settings.approve?.(this.page, answer, choice?.question),
    );
  }

  protected override async giveRejection(_run: RunRef, comment: string, choice?: Choice): Promise<void> {
    await callOwn(`surfaces.${this.name}.reject`, z.unknown(), () =>
      this.#settings.reject?.(this.page, comment, choice?.question),
    );
  }
}
