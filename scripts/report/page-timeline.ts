// The parts of the page that lie on a time axis: the run as a whole, and each test.
import { STAGES } from '../../drivers/core/checks.ts';
import { count, duration } from '../../drivers/core/text.ts';
import type { Moment } from '../../drivers/core/tracer.ts';
import type { Evidence, StoredFailure } from '../../drivers/lane/evidence-schema.ts';
import { badge, code, failureCard, h, toHref, table, type Content, type Html } from './html.ts';
import type { Span, Story } from './timeline.ts';

const MOST_TICKS = 6;
const TRACKS = { frame: 'agent frames', event: 'journal events', screenshot: 'screenshots' } as const;

export const testAnchor = (index: number): string => `test-${index + 1}`;
/** Takes any string, since a stored timeline may name a check that this version lacks. */
const stageIn = (check: string): string => check.split('.')[0] ?? '';

/** A stretch of time, as the width of a chart. */
class Axis {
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
function chart(axis: Axis, rows: readonly (readonly [name: Content, marks: Content])[], kind: string): Html {
  return h`<div class="chart ${kind}">
    ${rows.map(([name, marks]) => h`<div class="name">${name}</div><div class="track" aria-hidden="true">${marks}</div>`)}
    <div></div><div class="axis" aria-hidden="true">${axis.ticks()}</div>
  </div>`;
}

export function overview({ startedAt, durationMs }: Evidence, stories: readonly Story[]): Html {
  const axis = new Axis(Date.parse(startedAt), Date.parse(startedAt) + durationMs);
  const rows = stories.map((story, index): [Content, Content] => [
    h`${badge(story.status, '')}<a href="#${testAnchor(index)}" title="${story.title}">${story.title}</a>`,
    [
      h`<i class="whole" style="${axis.place(story.at, story.durationMs)}"></i>`,
      story.spans.map((span) => axis.bar(span)),
    ],
  ]);
  return chart(axis, rows, 'overview');
}

/** Nothing but base64 may go into the URL. */
const isPicture = ({ kind, detail = '' }: Moment): boolean =>
  kind === 'screenshot' && /^[A-Za-z0-9+/]+=*$/.test(detail);

function tracks(axis: Axis, { spans, moments }: Story): Html {
  const stages = STAGES.map((stage): [string, Html[]] => [
    stage,
    spans.filter(({ check }) => stageIn(check) === stage).map((span) => axis.bar(span)),
  ]);
  const others = Object.entries(TRACKS).map(([kind, name]): [string, Html[]] => [
    name,
    moments
      .filter((moment) => moment.kind === kind)
      .map(
        ({ at, label }) =>
          h`<i class="dot ${kind}" style="${axis.place(at)}" title="${axis.offset(at)}: ${label}"></i>`,
      ),
  ]);
  return chart(
    axis,
    [...stages, ...others].filter(([, marks]) => marks.length > 0),
    'tracks',
  );
}

/** It grows when its `details` opens, which needs no script. */
function picture({ label, detail }: Moment, time?: string): Html {
  return h`<details class="picture"><summary>
    <img alt="Screenshot" src="data:image/jpeg;base64,${detail}">
    <small>${time && h`<b>${time}</b> `}${label}</small>
  </summary></details>`;
}

function pictures(axis: Axis, { moments }: Story): Content {
  const shots = moments.filter(isPicture).map((moment) => picture(moment, axis.offset(moment.at)));
  return shots.length > 0 && h`<div class="pictures">${shots}</div>`;
}

/** The first one taken since this check began to fail. An earlier one would show another state. */
export function pictureOfFailure({ spans, moments }: Story, check?: string): Content {
  const span = spans.find((one) => one.check === check && one.status === 'failed');
  const shot = span && moments.find((moment) => isPicture(moment) && moment.at >= span.at);
  return shot && picture(shot);
}

function failureCards([first, ...later]: readonly StoredFailure[]): Content {
  const card = (failure: StoredFailure): Html => failureCard({ ...failure, test: undefined });
  return [
    first && card(first),
    later.length > 0 &&
      h`<details class="log"><summary>${count(later.length, 'later failure')}</summary>${later.map(card)}</details>`,
  ];
}

function log(axis: Axis, { spans, moments, omitted, housekeeping }: Story): Content {
  const rows = [
    ...spans.map(({ check, at, durationMs, status, text }) => ({
      at: at + durationMs,
      cells: [
        h`<i class="key ${stageIn(check)}"></i>${code(check)}`,
        h`${status !== 'passed' && badge(status)} ${text || 'held'} <small>${durationMs > 0 && `(${duration(durationMs)})`}</small>`,
      ],
    })),
    ...moments.map(({ kind, at, label, detail, file }) => {
      const more = [kind !== 'screenshot' && detail, file].filter(Boolean).join('\n');
      return {
        at,
        cells: [
          h`<i class="key ${kind}"></i>${kind}`,
          more ? h`<details><summary>${label}</summary><pre>${more}</pre></details>` : label,
        ],
      };
    }),
  ].sort((a, b) => a.at - b.at);
  const sizes = [
    [spans.length, 'check'] as const,
    ...Object.keys(TRACKS).map(
      (kind) => [moments.filter((moment) => moment.kind === kind).length, kind] as const,
    ),
  ];
  return (
    rows.length > 0 &&
    h`<details class="log" ${housekeeping && 'open'}>
      <summary>In order: ${sizes.flatMap(([n, noun]) => (n ? [count(n, noun)] : [])).join(', ')}</summary>
      ${omitted > 0 && h`<p class="muted">${omitted} more from the middle of the test are left out.</p>`}
      ${table(
        ['Time', 'Source', 'What'],
        rows.map(({ at, cells }) => [axis.offset(at), ...cells]),
      )}
    </details>`
  );
}

function links({ playwrightId, trace }: Story, report?: string): Content {
  const page = report && playwrightId && `${toHref(report)}#?testId=${encodeURIComponent(playwrightId)}`;
  return (
    (page ?? trace) &&
    h`<p class="links">
      ${page && h`<a href="${page}">Steps and commands in Playwright's report</a>`}
      ${trace && h`<span><a href="${toHref(trace)}">Trace</a>, for ${code('npx playwright show-trace')}</span>`}
    </p>`
  );
}

interface StoryOptions {
  index: number;
  open: boolean;
  failures: readonly StoredFailure[];
  report?: string;
}

export function renderStory(story: Story, { index, open, failures, report }: StoryOptions): Html {
  const axis = new Axis(story.at, story.at + story.durationMs);
  const drawn = story.spans.length + story.moments.length > 0;
  // The anchor is inside, so that a link to it opens the details.
  return h`<details class="story" ${open && 'open'}>
    <summary>${badge(story.status)} <b>${story.title}</b> <small>${duration(story.durationMs)}</small></summary>
    <div id="${testAnchor(index)}">
      ${drawn ? tracks(axis, story) : h`<p class="muted">It ran none of the framework's checks.</p>`}
      ${pictures(axis, story)}
      ${failureCards(failures)}
      ${log(axis, story)}
      ${links(story, report)}
    </div>
  </details>`;
}
