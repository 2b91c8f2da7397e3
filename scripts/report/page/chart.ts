import { duration } from '../../../drivers/core/text.ts';
import type { Span } from '../timeline.ts';
import { h, type Content, type Html } from './html.ts';

const MOST_TICKS = 6;

export const stageIn = (check: string): string => check.split('.')[0] ?? '';

/** A stretch of time, as the width of a chart. */
export class Axis {
  readonly #from: number;
  readonly #lengthMs: number;

  constructor(from: number, to: number) {
    this.#from = from;
    this.#lengthMs = Math.max(1, to - from);
  }

  /** A platform's own clock may put an event outside; it is then drawn at the edge. */
  #percent(at: number): number {
    return Math.min(100, Math.max(0, ((at - this.#from) / this.#lengthMs) * 100));
  }

  place(at: number, durationMs?: number): string {
    const left = this.#percent(at);
    const width =
      durationMs === undefined ? '' : `;width:${(this.#percent(at + durationMs) - left).toFixed(2)}%`;
    return `left:${left.toFixed(2)}%${width}`;
  }

  offset(at: number): string {
    return `${((at - this.#from) / 1000).toFixed(2)} s`;
  }

  /** At round times. */
  ticks(): Html[] {
    const least = this.#lengthMs / MOST_TICKS;
    const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
    return Array.from({ length: Math.ceil((this.#lengthMs * 0.93) / step) }, (_, index) => index * step).map(
      (ms) => h`<span style="${this.place(this.#from + ms)}">${ms / 1000} s</span>`,
    );
  }

  bar({ check, at, durationMs, status, text }: Span): Html {
    const title = `${check}, ${duration(durationMs)}${text && `: ${text}`}`;
    return h`<i class="bar ${stageIn(check)} ${status}" style="${this.place(at, durationMs)}" title="${title}"></i>`;
  }
}

/** The tracks are a picture. What they show is also on the page as text. */
export function chart(
  axis: Axis,
  rows: readonly (readonly [name: Content, marks: Content])[],
  kind: string,
): Html {
  return h`<div class="chart ${kind}">
    ${rows.map(([name, marks]) => h`<div class="name">${name}</div><div class="track" aria-hidden="true">${marks}</div>`)}
    <div></div><div class="axis" aria-hidden="true">${axis.ticks()}</div>
  </div>`;
}
