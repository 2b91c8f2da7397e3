import { expect, test } from 'vitest';
import { CheckFailure } from '../../drivers/core/errors.ts';
import type { RunRef, RunStatus, Truth } from '../../drivers/platforms/truth.ts';
import * as claims from './claims.ts';
import type { RunView } from './compare.ts';
import { ErrorPage, type Surface } from './surface.ts';

const view = (status: RunStatus, more: Partial<RunView> = {}) => ({
  label: status,
  statuses: [status],
  ...more,
});
const run = (truth: Partial<Truth> = {}): RunRef => ({
  id: 'r1',
  truth: () => Promise.resolve({ source: 'the journal', status: 'completed', ...truth }),
});

/** A UI that gives the same answers every time. An error is thrown. */
function ui(answers: Record<string, unknown>, fields: object = {}): Surface {
  const methods = Object.entries(answers).map(([name, answer]) => [
    name,
    () => (answer instanceof Error ? Promise.reject(answer) : Promise.resolve(answer)),
  ]);
  const watch = { errors: [], frames: [], loads: 0, session: {} };
  return { name: 'ui', watch, ...Object.fromEntries(methods), ...fields } as never;
}

const said = (claim: Promise<string>) =>
  claim.then(
    (note) => `holds: ${note}`,
    (error: unknown) => `fails: ${(error as CheckFailure).problem.message}`,
  );

test('a list must have the run, and a new one must be on the list that was open', async () => {
  const stale = ui({ readList: ['r0', 'r1'], readOpenList: ['r0'] });
  expect(await said(claims.listsRun(stale, run()))).toBe('holds: ui lists the run, among 2');
  expect(await said(claims.listsNewRun(stale, run()))).toMatch(/^fails: ui does not add a new run/);
  expect(await said(claims.listsRun(ui({ readList: [] }), run()))).toMatch(/^fails: ui does not list/);
  expect(await said(claims.listsNewRun(ui({ readList: ['r1'] }), run()))).toMatch(/^holds/);
});

test.each([
  [[view('failed')], 'holds: ui lists the run as failed'],
  [[], 'fails: ui leaves a failed run out of its list.'],
  [[view('failed'), view('failed')], 'fails: ui lists one run more than once.'],
  [[view('waiting')], 'fails: ui lists a failed run as waiting.'],
])('a failed run is listed once, as failed: %j', async (readEntries, result) => {
  expect(await said(claims.listsAs(ui({ readEntries }), run(), 'failed'))).toBe(result);
});

test.each<[object, RegExp]>([
  [new ErrorPage('Broken.'), /^holds: ui shows an error/],
  [view('halted'), /^holds: ui shows the damaged run as halted/],
  [view('completed'), /^fails: .* as healthy/],
  [view('failed', { statuses: ['failed', 'pending'] }), /^fails: .* as healthy/],
  [new CheckFailure('No page.'), /^fails: No page/],
])('only an error page or a failed run shows damage: %#', async (read, result) => {
  expect(await said(claims.showsDamage(ui({ read }), run(), () => Promise.resolve()))).toMatch(result);
});

test.each([
  [view('completed'), /^holds/],
  [view('waiting'), /^fails: ui does not catch up/],
  [new ErrorPage('Offline.'), /^fails: ui does not catch up/],
])('a page has caught up when it shows the true status: %#', async (read, result) => {
  expect(await said(claims.hasCaughtUp(ui({ read }), run()))).toMatch(result);
});

test('events must be shown in their order, with any others between them', async () => {
  const read = view('waiting', { events: ['C', 'B', 'A'].map((type, index) => ({ seq: 3 - index, type })) });
  expect(await said(claims.showsEvents(ui({ read }), run(), ['A', 'C']))).toMatch(/^holds/);
  expect(await said(claims.showsEvents(ui({ read }), run(), ['C', 'A']))).toMatch(/^fails: .* event A/);
  expect(await said(claims.showsEvents(ui({ read: view('waiting') }), run(), []))).toMatch(/no event at all/);
});

test.each([
  ['Hi <b>you</b>', false, /^holds/],
  ['Hi <b>you</b> and Hi you', true, /^fails: .* as markup/],
  ['Hi you', true, /^fails: ui does not show the text/],
])('markup must be text everywhere on a page that reads %j', async (text, rendered, result) => {
  const page = ui({ read: view('waiting'), text }, { watch: { evaluate: () => Promise.resolve(rendered) } });
  expect(await said(claims.showsText(page, run(), 'Hi <b>you</b>'))).toMatch(result);
});

test.each([
  [{ frames: [{ data: 'r1', at: 20 }] }, 0, /^holds: ui got a push/],
  [{ frames: [{ data: 'r1', at: 19 }] }, 0, /^fails: .* after its latest change/],
  [{ frames: [{ data: 'r2', at: 20 }] }, 9, /^fails: .* created after its server had started/],
  [{ frames: [{ data: 'r1', at: 20 }], loads: 1 }, 0, /^fails: ui loaded again/],
  [{ frames: [], session: undefined }, 0, /^fails: .* only in Chromium/],
])('a stream must announce this run after its latest change: %j', async (seen, createdAt, result) => {
  const fields = {
    announces: (frame: string, { id }: RunRef) => frame === id,
    server: { startedAt: 5 },
    watch: { loads: 0, session: {}, ...seen },
  };
  const streamed = claims.hasStreamed(
    ui({ read: view('completed') }, fields),
    run({ createdAt, changedAt: 20 }),
  );
  expect(await said(streamed)).toMatch(result);
});

test('a page that polls must get to the true status by itself', async () => {
  expect(await said(claims.hasStreamed(ui({ read: view('completed') }), run()))).toMatch(/^holds/);
  expect(await said(claims.hasStreamed(ui({ read: view('waiting') }), run()))).toMatch(
    /^fails: .* not caught up/,
  );
});

test('every UI must mirror the run, and one that cannot be read is no pass', async () => {
  const rejected = run({ results: [{ effectId: 'a', value: false }] });
  const showing = (value: boolean) =>
    ui({ read: view('completed'), readResults: [{ effectId: 'a', value }] });
  const mirror = (...uis: Surface[]) => said(claims.mirrorRun(uis, rejected));
  expect(await mirror(showing(false))).toBe('holds: ui mirrors the journal: completed');
  expect(await mirror(showing(false), showing(true))).toMatch(/^fails: .* a rejection shows as an approval/);
  expect(await mirror(showing(false), ui({ read: new CheckFailure('No status.') }))).toBe(
    'fails: No status.',
  );
});
