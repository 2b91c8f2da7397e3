import type { Page } from '@playwright/test';
import { Surfaces } from '../surface.ts';
import { KradleBoard } from './board.ts';
import type { KradleOptions } from './kradle-surface.ts';
import { KradlePages } from './pages.ts';

/**
 * One org in kradle-web, as `Surfaces`. Its board and its other pages work so differently that each is a surface of
 * its own.
 */
export class KradleWeb extends Surfaces {
  /** The name of the org. */
  readonly org: string;
  /** The live board of the org's runs. */
  readonly board: KradleBoard;
  /** The run list, the inbox and the detail pages. */
  readonly pages: KradlePages;

  constructor(boardPage: Page, otherPage: Page, options: KradleOptions) {
    const [board, pages] = [new KradleBoard(boardPage, options), new KradlePages(otherPage, options)];
    super(board, pages);
    [this.org, this.board, this.pages] = [options.org, board, pages];
  }

  /** With a second page in the same browser context. */
  static async on(page: Page, options: KradleOptions): Promise<KradleWeb> {
    return new KradleWeb(page, await page.context().newPage(), options);
  }
}
