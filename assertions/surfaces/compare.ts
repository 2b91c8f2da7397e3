import type { RunStatus, Truth } from '../../drivers/platforms/truth.ts';
import { excerpt } from '../../drivers/core/text.ts';

/** A run as one UI shows it at one instant. What it cannot show is left out. */
export interface RunView extends Pick<Truth, 'approvalPending' | 'steps' | 'answers'> {
  /** The status in the UI's own words. */
  label: string;
  /** All that those words can mean. */
  statuses: readonly RunStatus[];
  phases?: readonly string[];
  /** Null where the UI shows a banner for a finished run, and there is none. */
  outcome?: string | null;
  /** Newest first. */
  events?: Truth['events'];
  /** The UI has only this many of the newest events. */
  eventWindow?: number;
}

const ASPECTS = ['status', 'approval', 'events', 'steps', 'answers'] as const;
type Aspect = (typeof ASPECTS)[number];

/** Where a UI and the truth disagree, each as a clause. An aspect that either cannot know is left out. */
type Comparison = Partial<Record<Aspect, string[]>>;

export const squeezed = (text: string): string => text.replace(/\s+/g, ' ').trim();

function differences<Key>(
  name: (key: Key) => string,
  expected: Map<Key, string>,
  seen: Map<Key, string>,
  source: string,
): string[] {
  return [...new Set([...expected.keys(), ...seen.keys()])].flatMap((key) => {
    const [wanted, shown] = [expected.get(key), seen.get(key)];
    if (wanted === shown) return [];
    return shown === undefined
      ? `${name(key)} (${wanted ?? ''}) is not on the page`
      : `${name(key)} is ${shown} on the page but ${wanted ?? 'absent'} in ${source}`;
  });
}

function statusFaults(
  { label, statuses, phases, outcome }: RunView,
  { source, status, phase }: Truth,
): string[] {
  if (phases && phase ? !phases.includes(phase) : !statuses.includes(status))
    return [`the status is ${label} on the page but ${phase ?? status} in ${source}`];
  const ended = status === 'completed' || status === 'failed' ? status : null;
  return outcome === undefined || outcome === ended
    ? []
    : [`the outcome is ${outcome ?? 'missing'} on the page but ${ended ?? 'absent'} in ${source}`];
}

function eventFaults(
  shown: NonNullable<Truth['events']>,
  all: NonNullable<Truth['events']>,
  window: number,
  source: string,
): string[] {
  const order = shown.map(({ seq }) => seq);
  // Older ones need not be there. Those that are must be right.
  const expected = all.filter(({ seq }, index) => index >= all.length - window || order.includes(seq));
  const types = (events: typeof all): Map<number, string> =>
    new Map(events.map(({ seq, type }) => [seq, type]));
  const disorder = order.some((seq, index) => index > 0 && seq >= (order[index - 1] ?? 0));
  return [
    ...differences((seq) => `event ${seq}`, types(expected), types(shown), source),
    ...(disorder
      ? [`the events stand in the order ${order.join(', ')}, not once each and newest first`]
      : []),
  ];
}

function answerFaults(shown: readonly string[], answers: readonly string[]): string[] {
  const left = shown.map(squeezed);
  return answers
    .map(squeezed)
    .filter(Boolean)
    .flatMap((answer) => {
      const index = left.findIndex((text) => text.includes(answer));
      if (index < 0) return [`the answer ${excerpt(answer, 60)} is not on the page`];
      left.splice(index, 1);
      return [];
    });
}

export function compare(view: RunView, truth: Truth): Comparison {
  const { source } = truth;
  const found: Comparison = { status: statusFaults(view, truth) };
  if (view.approvalPending !== undefined && truth.approvalPending !== undefined) {
    const fault = view.approvalPending
      ? `an approval is pending on the page but not in ${source}`
      : 'the pending approval is not on the page';
    found.approval = view.approvalPending === truth.approvalPending ? [] : [fault];
  }
  if (view.events && truth.events)
    found.events = eventFaults(view.events, truth.events, view.eventWindow ?? Infinity, source);
  const statuses = (steps: NonNullable<Truth['steps']>): Map<string, string> =>
    new Map(steps.map(({ effectId, status }) => [effectId, status]));
  if (view.steps && truth.steps)
    found.steps = differences((id) => `step ${id}`, statuses(truth.steps), statuses(view.steps), source);
  if (view.answers && truth.answers) found.answers = answerFaults(view.answers, truth.answers);
  return found;
}

function describeAspect(aspect: Aspect, run: Truth | RunView): string {
  if (aspect === 'status') return 'label' in run ? run.label : (run.phase ?? run.status);
  if (aspect === 'approval') return run.approvalPending ? 'pending' : 'none';
  return String(run[aspect]?.length ?? 0);
}

/** Who says what. A cross marks a disagreement, and a dash what a UI cannot show. */
export function tabulate(truth: Truth, columns: readonly { name: string; view?: RunView }[]): string {
  const comparisons = columns.map(({ view }) => view && compare(view, truth));
  const rows = ASPECTS.filter(
    (aspect) => aspect === 'status' || comparisons.some((found) => found?.[aspect]),
  ).map((aspect) => [
    aspect,
    describeAspect(aspect, truth),
    ...columns.map(({ view }, index) => {
      const faults = comparisons[index]?.[aspect];
      return !view
        ? '✗ unreadable'
        : !faults
          ? '-'
          : `${faults.length ? '✗ ' : ''}${describeAspect(aspect, view)}`;
    }),
  ]);
  const table = [['', truth.source, ...columns.map(({ name }) => name)], ...rows];
  const width = (column: number): number => Math.max(...table.map((row) => row[column]?.length ?? 0));
  return table
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(width(column)))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
