// What each matcher looks at on one surface. Each says what holds, or throws.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { AxeBuilder } from '@axe-core/playwright';
import type { RunRef, RunStatus, Truth } from '../../drivers/platforms/truth.ts';
import { CheckFailure, FinalFailure, UsageError } from '../../drivers/core/errors.ts';
import { count, excerpt, list, squeezed } from '../../drivers/core/text.ts';
import { Disproved, Unobservable } from '../judge.ts';
import { compare, tabulate, type RunView } from './compare.ts';
import { inTransit, unlessFrozen } from './page-watch.ts';
import { ErrorPage, type Surface } from './surface.ts';
import { hasTruth, readTruth } from './truth.ts';

export async function listsRun(surface: Surface, run: RunRef): Promise<string> {
  const ids = await surface.readList();
  if (ids.includes(run.id))
    return `${surface.name} lists the run${ids.length > 1 ? `, among ${ids.length}` : ''}`;
  throw new CheckFailure(`${surface.name} does not list the run ${run.id}.`, {
    seen: `it lists ${list(ids) || 'no run'}`,
  });
}

export async function listsNewRun(surface: Surface, run: RunRef): Promise<string> {
  const ids = await (surface.readOpenList?.() ?? surface.readList());
  if (ids.includes(run.id)) return `${surface.name} adds the new run to its open list`;
  throw new CheckFailure(`${surface.name} does not add a new run to its open list.`, {
    expected: run.id,
    seen: `it lists ${list(ids) || 'no run'}`,
  });
}

export async function listsAs(surface: Surface, run: RunRef, expected: RunStatus): Promise<string> {
  const { name } = surface;
  if (!surface.readEntries) throw new UsageError(`The page object of ${name} has no readEntries.`);
  const [entry, ...others] = await surface.readEntries(run);
  const details = { expected: `${run.id} as ${expected}`, seen: entry?.label ?? 'no entry' };
  if (!entry) throw new CheckFailure(`${name} leaves a ${expected} run out of its list.`, details);
  if (others.length > 0) throw new CheckFailure(`${name} lists one run more than once.`, details);
  if (entry.statuses.includes(expected)) return `${name} lists the run as ${entry.label}`;
  throw new CheckFailure(`${name} lists a ${expected} run as ${entry.label}.`, details);
}

/** An error page will do, or the status "failed" or "halted". */
export async function showsDamage(
  surface: Surface,
  run: RunRef,
  visit: () => Promise<void>,
): Promise<string> {
  const { name } = surface;
  const view = await visit()
    .then(() => surface.read(run))
    .catch((error: unknown) => {
      if (!(error instanceof ErrorPage)) throw error;
    });
  if (!view) return `${name} shows an error for the damaged run`;
  const healthy = view.statuses.some((status) => status !== 'failed' && status !== 'halted');
  if (!healthy) return `${name} shows the damaged run as ${view.label}`;
  // The damage was there before the page was loaded, so waiting would not help.
  throw new Disproved(`${name} shows a run with a damaged journal as healthy.`, {
    expected: 'an error, or a failed run',
    seen: view.label,
  });
}

/** A page may show or throw errors while its server is away, as long as it gets over them. */
export async function hasCaughtUp(surface: Surface, run: RunRef): Promise<string> {
  const message = `${surface.name} does not catch up with a run after its server has restarted.`;
  surface.watch.errors.length = 0;
  const view = await surface.read(run).catch(async (error: unknown) => {
    await surface.server?.requireRunning();
    throw error instanceof CheckFailure ? new Unobservable(message, { seen: error.message }) : error;
  });
  const [seen] = compare(view, await readTruth(run)).status ?? [];
  if (seen) throw new CheckFailure(message, { seen });
  return `${surface.name} caught up by itself`;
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

/** This runs in the page. */
const hasElement = (tag: string, markup: string): boolean =>
  [...document.querySelectorAll(tag)].some(({ outerHTML }) => outerHTML === markup);

export async function showsText(surface: Surface, run: RunRef, expected: string): Promise<string> {
  await surface.read(run);
  const text = await surface.text();
  // One place may show it as it is, while another renders it.
  for (const [markup, tag = ''] of expected.matchAll(/<([a-z]+)>[^<]+<\/\1>/g))
    if (text.includes(squeezed(expected)) && (await surface.watch.evaluate(hasElement, tag, markup)))
      throw new CheckFailure(`${surface.name} renders the text ${excerpt(markup)} as markup.`);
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
  if (!(await watch.session))
    throw new FinalFailure(
      `The stream of ${name} cannot be checked: server-sent events can be watched only in Chromium.`,
    );
  const isNew = (truth?.createdAt ?? 0) > (surface.server?.startedAt ?? Infinity);
  const which = isNew
    ? 'a run that was created after its server had started'
    : 'the run after its latest change';
  throw new CheckFailure(`${name} was pushed no update for ${which}.`, {
    seen: frames.length ? 'only earlier frames' : 'no frame about the run',
  });
}

interface Column {
  name: string;
  view?: RunView;
  failure?: CheckFailure;
}

async function readWhole(surface: Surface, run: RunRef): Promise<RunView> {
  const view = await surface.read(run, true);
  const { results = [] } = surface.readResults ? await readTruth(run) : {};
  if (results.length === 0) return view;
  const shown = await surface
    .readResults?.(results)
    .catch((error: unknown) => (error instanceof CheckFailure ? Promise.reject(error) : inTransit(error)));
  return { ...view, results: shown };
}

async function readColumn(surface: Surface, run: RunRef): Promise<Column> {
  try {
    return { name: surface.name, view: await unlessFrozen(surface, readWhole(surface, run)) };
  } catch (error) {
    if (error instanceof CheckFailure && !(error instanceof FinalFailure))
      return { name: surface.name, failure: error };
    throw error;
  }
}

function summarise(truth: Truth, columns: readonly Column[]): string {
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
  const columns = await Promise.all(surfaces.map((surface) => readColumn(surface, run)));
  const truth = await readTruth(run);
  const faults = columns.flatMap(({ name, view }) =>
    (view ? Object.values(compare(view, truth)).flat() : []).map(
      (fault) => `${name} does not mirror ${truth.source}: ${fault}`,
    ),
  );
  const table = tabulate(truth, columns);
  const unread = columns.find(({ failure }) => failure)?.failure?.problem;
  if (unread)
    throw new Unobservable(unread.message, { seen: [table, unread.seen].filter(Boolean).join('\n') });
  if (!faults[0]) return summarise(truth, columns);
  throw new CheckFailure(`${faults[0]}.`, {
    seen: [table, ...(faults.length > 1 ? [list(faults.slice(1), '\n')] : [])].join('\n'),
    findings: faults.map((fault) => `${fault}.`),
  });
}

type AxeResults = Awaited<ReturnType<AxeBuilder['analyze']>>;

async function runAxe({ page, watch }: Surface): Promise<Pick<AxeResults, 'passes' | 'violations'>> {
  const builder = createRequire(import.meta.url).resolve('@axe-core/playwright');
  const axeSource = readFileSync(createRequire(builder).resolve('axe-core/axe.min.js'), 'utf8');
  // The builder joins the results of several frames, for which it sends the source twice and opens a second page.
  if (page.frames().length === 1)
    return watch.evaluate(`${axeSource};axe.run({ resultTypes: ['violations'] })`);
  const { AxeBuilder } = await import('@axe-core/playwright');
  return new AxeBuilder({ page, axeSource }).analyze();
}

/** One axe-core pass on the open view. Unless it is gating, a violation is a warning. */
export async function isAccessible(
  surface: Surface,
  gating: boolean,
): Promise<{ note: string; warnings: string[] }> {
  const { name, page, tracer } = surface;
  await unlessFrozen(surface, surface.requireHealthy());
  const { violations, passes } = await runAxe(surface);
  const report = JSON.stringify({ url: page.url(), passes: passes.length, violations }, null, 2);
  await tracer.step(`axe-core on ${name}`, (attach) => attach(`axe-core: ${name}`, report));
  if (passes.length === 0) throw new CheckFailure(`axe-core found nothing to check in ${name}.`);
  const told = `${name} breaks ${count(violations.length, 'accessibility rule')}: ${list(violations.map(({ id }) => id))}.`;
  const places = violations.map(({ help, nodes }) => `${help}: ${nodes[0]?.target.join(' ') ?? ''}`);
  const findings = violations.map(({ id }) => `${name} breaks the accessibility rule ${id}.`);
  if (gating && violations.length > 0) throw new CheckFailure(told, { seen: list(places, '\n'), findings });
  return {
    note: `axe-core: ${name} meets ${count(passes.length, 'rule')}`,
    warnings: violations.length ? [told] : [],
  };
}
