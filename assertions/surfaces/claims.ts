// What each matcher looks at on one surface. Each says what holds, or throws.
import type { RunRef, RunStatus, Truth } from '../../drivers/platforms/truth.ts';
import { CheckFailure, FinalFailure } from '../../drivers/core/errors.ts';
import { count, excerpt, list } from '../../drivers/core/text.ts';
import { Disproved, Unobservable } from '../judge.ts';
import { compare, squeezed, tableOf } from './compare.ts';
import { unlessFrozen } from './frozen.ts';
import type { Surface } from './surface.ts';
import { hasTruth, readTruth } from './truth.ts';
import type { RunView } from './view.ts';

export async function listsRun(surface: Surface, run: RunRef): Promise<string> {
  const ids = await surface.readList();
  if (ids.includes(run.id))
    return `${surface.name} lists the run${ids.length > 1 ? `, among ${ids.length}` : ''}`;
  throw new CheckFailure(`${surface.name} does not list the run ${run.id}.`, {
    seen: `it lists ${list(ids) || 'no run'}`,
  });
}

export async function showsStatus(surface: Surface, run: RunRef, expected: RunStatus): Promise<string> {
  const { label, statuses } = await surface.read(run);
  if (statuses.includes(expected)) return `${surface.name} shows ${label}`;
  throw new CheckFailure(`${surface.name} shows the run as ${label}, not ${expected}.`, {
    expected,
    seen: label,
  });
}

export async function showsEvents(
  surface: Surface,
  run: RunRef,
  expected: readonly string[],
): Promise<string> {
  const seen = ((await surface.read(run, true)).events ?? []).map(({ type }) => type).reverse();
  const found = seen.reduce((next, type) => next + Number(type === expected[next]), 0);
  if (seen.length === 0) throw new Unobservable(`${surface.name} shows no event at all.`);
  if (found >= expected.length) return `${surface.name} shows ${list(expected, ', ', 4)}`;
  throw new CheckFailure(`${surface.name} does not show the event ${expected[found] ?? ''}.`, {
    expected: list(expected),
    seen: list(seen),
  });
}

export async function showsText(surface: Surface, run: RunRef, expected: string): Promise<string> {
  await surface.read(run);
  const text = await surface.text();
  if (text.includes(squeezed(expected))) return `${surface.name} shows ${excerpt(expected, 40)} as text`;
  throw new CheckFailure(`${surface.name} does not show the text ${excerpt(expected)} as it is.`, {
    seen: excerpt(text, 400),
  });
}

export async function showsApproval(surface: Surface, run: RunRef): Promise<string> {
  if (await surface.showsApproval(run)) return `${surface.name} shows the pending approval`;
  throw new CheckFailure(`${surface.name} shows no pending approval for the run.`);
}

function requireNoReload({ name, watch }: Surface): void {
  if (watch.loads === 0) return;
  throw new Disproved(`${name} loaded again ${count(watch.loads, 'time')} instead of updating in place.`);
}

export async function hasStreamed(surface: Surface, run: RunRef): Promise<string> {
  const { name, watch, announces } = surface;
  // On both sides of the read: a reload can hold it up or break it, and is the cause either way.
  requireNoReload(surface);
  const view = await surface.read(run).finally(() => requireNoReload(surface));
  const truth = hasTruth(run) ? await readTruth(run) : undefined;
  if (!announces) {
    const [stale] = compare(view, await readTruth(run)).status ?? [];
    if (stale) throw new CheckFailure(`${name} has not caught up by itself: ${stale}.`);
    return `${name} caught up with no reload`;
  }
  // A page may also poll, so a changed DOM alone does not show that the stream works.
  const frames = watch.frames.filter(({ data }) => announces(data, run));
  if (frames.some(({ at }) => at >= (truth?.changedAt ?? 0))) return `${name} got a push, with no reload`;
  const blind = await watch.blind;
  if (blind) throw new FinalFailure(`The stream of ${name} cannot be checked: ${blind}.`);
  throw new CheckFailure(`${name} was pushed no update for the run after its latest change.`, {
    seen: frames.length ? 'only earlier frames' : 'no frame about the run',
  });
}

interface Column {
  name: string;
  view?: RunView;
  failure?: CheckFailure;
}

async function columnOf(surface: Surface, run: RunRef): Promise<Column> {
  try {
    return { name: surface.name, view: await unlessFrozen(surface, surface.read(run, true)) };
  } catch (error) {
    if (error instanceof CheckFailure && !(error instanceof FinalFailure))
      return { name: surface.name, failure: error };
    throw error;
  }
}

function summaryOf(truth: Truth, columns: readonly Column[]): string {
  const cut = columns.find(
    ({ view }) => truth.events && view?.events && view.events.length < truth.events.length,
  );
  const window = cut ? ` (${cut.name} has the newest ${cut.view?.events?.length ?? 0})` : '';
  const what =
    truth.events && columns.some(({ view }) => view?.events)
      ? count(truth.events.length, 'event') + window
      : (truth.phase ?? truth.status);
  return `${list(columns.map(({ name }) => name))} ${columns.length > 1 ? 'mirror' : 'mirrors'} ${truth.source}: ${what}`;
}

export async function mirrorRun(surfaces: readonly Surface[], run: RunRef): Promise<string> {
  const columns = await Promise.all(surfaces.map((surface) => columnOf(surface, run)));
  const truth = await readTruth(run);
  const faults = columns.flatMap(({ name, view }) =>
    (view ? Object.values(compare(view, truth)).flat() : []).map(
      (fault) => `${name} does not mirror ${truth.source}: ${fault}`,
    ),
  );
  const table = tableOf(truth, columns);
  const unread = columns.find(({ failure }) => failure)?.failure?.problem;
  if (unread)
    throw new Unobservable(unread.message, { seen: [table, unread.seen].filter(Boolean).join('\n') });
  if (!faults[0]) return summaryOf(truth, columns);
  throw new CheckFailure(`${faults[0]}.`, {
    seen: [table, ...(faults.length > 1 ? [list(faults.slice(1), '\n')] : [])].join('\n'),
  });
}
