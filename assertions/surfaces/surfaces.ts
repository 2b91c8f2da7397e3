import type { RunRef } from '../../drivers/platforms/truth.ts';
import type { Surface } from './surface.ts';

/** Several UIs, each in a page of its own. A matcher on this must hold on every one. */
export class Surfaces {
  readonly all: readonly [Surface, ...Surface[]];

  constructor(...all: [Surface, ...Surface[]]) {
    this.all = all;
  }

  async openList(): Promise<void> {
    for (const surface of this.all) await surface.openList();
  }

  async open(run: RunRef): Promise<void> {
    for (const surface of this.all) await surface.open(run);
  }
}

export function membersOf(subject: Surface | Surfaces): Surfaces['all'] {
  return 'all' in subject ? subject.all : [subject];
}
