import type { RunStatus, ShownTurn, StepResult, Truth } from '../../drivers/platforms/truth.ts';
import { excerpt, squeezed } from '../../drivers/core/text.ts';

/** A run as one UI shows it at one instant. What it cannot show is left out. */
export interface RunView extends Pick<Truth, 'approvalPending' | 'steps' | 'answers' | 'results'> {
  /** The status in the UI's own words. */
  label: string;
  /** All that those words can mean. */
  statuses: readonly RunStatus[];
  phases?: readonly string[];
  /** Null where the UI shows a banner for a finished run, and there is none. */
  outcome?: string | null;
  /** Newest first. */
  events?: Truth['events'];
  /** The conversation, on the page of a session. */
  turns?: readonly ShownTurn[];
  /** The UI has only this many of the newest events. */
  eventWindow?: number;
}

const ASPECTS = ['status', 'approval', 'events', 'steps', 'answers', 'results', 'turns'] as const;
type Aspect = (typeof ASPECTS)[number];

/** Where a UI and the truth disagree, each as a clause. An aspect that either cannot know is left out. */
type Comparison = Partial<Record<Aspect, string[]>>;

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

/** Each answer is there once, with or without a label, and no text is there that the run does not hold. */
function answerFaults(
  shown: readonly string[],
  { answers = [], texts = [], openTurns = 0 }: Truth,
): string[] {
  const left = shown.map(squeezed).filter(Boolean);
  const wanted = answers.map(squeezed).filter(Boolean);
  const twice = (answer: string): string => `the answer ${excerpt(answer, 60)} is on the page too often`;
  // The longest first, since it may hold a shorter one.
  const faults = wanted
    .toSorted((a, b) => b.length - a.length)
    .flatMap((answer) => {
      const index = left.includes(answer)
        ? left.indexOf(answer)
        : left.findIndex((text) => text.includes(answer));
      if (index < 0) return `the answer ${excerpt(answer, 60)} is not on the page`;
      const [text = ''] = left.splice(index, 1);
      return text.includes(answer + answer) || text.includes(`${answer} ${answer}`) ? twice(answer) : [];
    });
  const own = texts.map(squeezed);
  let halves = openTurns;
  for (const text of left) {
    const isOwn = !wanted.includes(text) && own.some((one) => one.includes(text));
    const repeated = wanted.find((answer) => text.includes(answer));
    if (isOwn || (!repeated && halves-- > 0)) continue;
    faults.push(
      repeated ? twice(repeated) : `the answer ${excerpt(text, 60)} is on the page but not of this run`,
    );
  }
  return faults;
}

function resultFaults(shown: readonly StepResult[], results: readonly StepResult[]): string[] {
  const name = (value: StepResult['value']): string =>
    typeof value === 'string' ? `the answer ${excerpt(value, 60)}` : value ? 'an approval' : 'a rejection';
  return shown.flatMap(({ effectId, value }) => {
    const held = results.find((result) => result.effectId === effectId)?.value ?? value;
    return held === value ? [] : `${name(held)} shows as ${name(value)}`;
  });
}

export interface Message {
  role: 'user' | 'agent';
  text: string;
}

/** Gives each prompt all that the agent said up to the next one. */
export function toTurns(messages: readonly Message[]): ShownTurn[] {
  const turns: ShownTurn[] = [];
  for (const { role, text } of messages) {
    const last = turns.at(-1);
    if (role === 'user') turns.push({ prompt: text, answer: '' });
    else if (last) last.answer += text;
    else turns.push({ prompt: '', answer: text });
  }
  return turns;
}

/** A page may render Markdown, which takes away white space and marks. */
const toWords = (text: string): string => text.replace(/[\s*_`#>-]/g, '');

function turnFaults(shown: readonly ShownTurn[], turns: NonNullable<Truth['turns']>): string[] {
  const listPrompts = (all: readonly ShownTurn[]): string =>
    all.map(({ prompt }) => toWords(prompt)).join('\n');
  if (listPrompts(shown) !== listPrompts(turns))
    return [
      `the prompts on the page are ${shown.map(({ prompt }) => excerpt(prompt, 30)).join(', ') || 'none'}`,
    ];
  return turns.flatMap(({ answer, answered }, index) => {
    const seen = shown[index]?.answer ?? '';
    if (!answered || toWords(seen) === toWords(answer)) return [];
    return `the answer ${excerpt(answer, 60)} ${seen ? `shows as ${excerpt(seen, 60)}` : 'is not on the page'}`;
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
    found.steps = [
      ...differences((id) => `step ${id}`, statuses(truth.steps), statuses(view.steps), source),
      ...(statuses(view.steps).size < view.steps.length ? ['a step is on the page twice'] : []),
    ];
  if (view.answers && truth.answers) found.answers = answerFaults(view.answers, truth);
  if (view.results && truth.results) found.results = resultFaults(view.results, truth.results);
  if (view.turns && truth.turns) found.turns = turnFaults(view.turns, truth.turns);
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
