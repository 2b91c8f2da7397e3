import type { Page } from '@playwright/test';
import { phaseToState } from '../../../drivers/platforms/kradle/schema.ts';
import { toStatus, type RunRef } from '../../../drivers/platforms/truth.ts';
import { FinalFailure } from '../../../drivers/core/errors.ts';
import { Surface, type SurfaceOptions, type Traits } from '../surface.ts';
import type { RunView } from '../view.ts';
import { kradleSelectors, type KradleSelectors } from './selectors.ts';

export interface KradleOptions extends Omit<SurfaceOptions<KradleSelectors>, 'name'> {
  org: string;
}

export const KRADLE_TRAITS: Traits<KradleSelectors> = {
  name: 'kradle-web',
  selectors: kradleSelectors,
  cannot: {
    'ui.events': 'it shows the phase of a run, not its events',
    'ui.text': 'it shows nothing that a user or an agent wrote',
  },
};

export function viewOf(label: string, phases: readonly string[]): RunView {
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
    if (await this.page.locator(this.selectors.signIn).isVisible())
      throw new FinalFailure(`${this.name} asks to sign in.`, { seen: this.page.url() });
  }

  protected approvalOf({ id, approval }: RunRef): string {
    if (approval) return approval;
    throw new FinalFailure(`${this.name} knows an approval only by its name, and the run ${id} has none.`);
  }
}
