import type { Page } from '@playwright/test';
import { statusOfPhase } from '../../../drivers/platforms/kradle/phases.ts';
import type { RunRef } from '../../../drivers/lane/chain/truth.ts';
import { FinalFailure } from '../../../drivers/core/errors.ts';
import { overridden } from '../selectors.ts';
import { Surface, type SurfaceOptions } from '../surface.ts';
import type { RunView } from '../view.ts';
import { kradleSelectors, type KradleSelectors } from './selectors.ts';

export interface KradleOptions extends SurfaceOptions<KradleSelectors> {
  org: string;
}

export const NOT_SHOWN = {
  'ui.events': 'it shows the phase of a run, not its events',
  'ui.text': 'it shows nothing that a user or an agent wrote',
};

export function viewOf(label: string, phases: readonly string[]): RunView {
  return { label, phases, statuses: phases.flatMap((phase) => statusOfPhase(phase) ?? []) };
}

/** What the pages of one org in kradle-web share. The page's browser context must be signed in. */
export abstract class KradleSurface extends Surface {
  protected readonly selectors: KradleSelectors;
  protected readonly orgPath: string;

  constructor(name: string, page: Page, options: KradleOptions) {
    const selectors = overridden('kradle-web', kradleSelectors, options.selectors);
    super(name, page, selectors.errorPage, options);
    this.selectors = selectors;
    this.orgPath = `/orgs/${encodeURIComponent(options.org)}`;
  }

  override async requireHealthy(): Promise<void> {
    await super.requireHealthy();
    if (await this.page.locator(this.selectors.signIn).isVisible())
      throw new FinalFailure(`${this.name} asks to sign in.`, { seen: this.page.url() });
  }

  protected approvalOf({ id, approval }: RunRef): string {
    if (approval) return approval;
    throw new FinalFailure(`${this.name} knows an approval only by its name, and the run ${id} has none.`);
  }
}
