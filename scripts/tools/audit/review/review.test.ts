import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { SAVED_AS, writeFiles } from '../../../../drivers/testing/files.ts';
import { monorepo } from '../testing/repo.ts';
import { declare, draw, fillIn, ONE } from '../testing/review.ts';
import { checkReviews } from './review.ts';

async function readStatuses(root: string) {
  const { areas } = await checkReviews(root);
  return Object.fromEntries(areas[0]?.tests.map(({ title, status }) => [title, status]) ?? []);
}

test('a review counts for its own case, and only when every question is answered', async () => {
  const root = monorepo({ [ONE]: declare('full', 'partial', 'placeholder', 'blank', 'lost') });
  const drawing = await draw(root);
  fillIn(drawing, 'full', { labelledBy: 'model' });
  fillIn(drawing, 'partial', { rejects: '' });
  fillIn(drawing, 'placeholder', { isolation: 'TODO' });
  rmSync(fillIn(drawing, 'lost'));
  const { areas, totals, verdict } = await checkReviews(root);
  expect(areas[0]?.tests.map(({ status, reason }) => [status, reason])).toEqual([
    ['reviewed', undefined],
    ['outstanding', 'its form has no answer for rejects'],
    ['outstanding', 'its form has no answer for isolation'],
    ['outstanding', undefined],
    ['outstanding', expect.stringContaining('its form is missing')],
  ]);
  expect(areas[0]).toMatchObject({ reviewed: 1, outstanding: 4, stale: 0 });
  expect(totals).toEqual({ population: 6, sampled: 6, reviewed: 1, modelLabelled: 1 });
  expect(verdict).toBe('passed');
});

const CODE = `const limit = 1;
const load = () => limit;
beforeEach(() => reset());
test('mine', () => { expect(load()).toBe(1); });
test('other', () => { expect(2).toBe(2); });
`;

test.each([
  ['its body', 'toBe(1)', 'toBeDefined()', 'stale'],
  ['what its helper uses', 'limit = 1', 'limit = 2', 'stale'],
  ['its hook', 'reset()', 'keep()', 'stale'],
  ['its title', "'mine'", "'renamed'", 'stale'],
  ['whether it runs', "test('mine'", "test.skip('mine'", 'stale'],
  ['its neighbour', 'toBe(2)', 'toBe(3)', 'reviewed'],
  ['its line', 'const limit', '\n\nconst limit', 'reviewed'],
])('after a change of %s, from %j to %j, a review is %s', async (_what, from, to, status) => {
  const root = monorepo({ [ONE]: CODE });
  fillIn(await draw(root), 'mine');
  writeFiles(root, { [ONE]: CODE.replace(from, to) });
  expect(await readStatuses(root)).toEqual({ mine: status, other: 'outstanding' });
});

test('drawing again does not freshen a stale review, and the hash that the report gives does', async () => {
  const root = monorepo({ [ONE]: CODE });
  const form = fillIn(await draw(root), 'mine');
  writeFiles(root, { [ONE]: CODE.replace('toBe(1)', 'toBe(0)') });
  await draw(root);
  const [stale] = (await checkReviews(root)).areas[0]?.tests ?? [];
  expect(stale?.status).toBe('stale');
  const hash = stale?.reason?.split(' ').at(-1);
  writeFileSync(form, readFileSync(form, 'utf8').replace(/(?<=^sourceHash: ).*/m, hash ?? ''));
  expect((await readStatuses(root)).mine).toBe('reviewed');
});

test('a form reads the same however it is saved', async () => {
  const root = monorepo({ [ONE]: declare('café') });
  const form = fillIn(await draw(root), 'café');
  const text = readFileSync(form, 'utf8');
  for (const save of Object.values(SAVED_AS)) {
    writeFileSync(form, save(text));
    expect(await readStatuses(root)).toEqual({ café: 'reviewed' });
  }
});

test('a copied form, a wrong verdict and a shortened sample are refused by name', async () => {
  const root = monorepo({ [ONE]: declare('a', 'b') });
  await expect(checkReviews(root)).rejects.toThrow('There is no sample');
  const drawing = await draw(root);
  const [first, second] = [fillIn(drawing, 'a'), fillIn(drawing, 'b', { verdict: 'fine' })];
  await expect(checkReviews(root)).rejects.toThrow(/\.yaml:\d+: verdict: must be sound or weak/);
  writeFileSync(second, readFileSync(first));
  await expect(checkReviews(root)).rejects.toThrow(`${second} names another test`);
  drawing.sample.areas[0]?.tests.pop();
  writeFileSync(path.join(drawing.folder, 'sample.json'), JSON.stringify(drawing.sample));
  await expect(checkReviews(root)).rejects.toThrow('holds 1 of the 2 tests');
});

test.each([
  [undefined, false, []],
  [undefined, true, ['1 outstanding review', '1 stale review', '1 weak test']],
  [{ maxOutstanding: 1, maxStale: 1, maxWeak: 1 }, false, []],
  [{ maxStale: 0 }, false, ['1 stale review']],
  [{ maxWeak: 0 }, false, ['1 weak test']],
  [{ maxOutstanding: 1, acceptModelLabels: false }, false, ['2 outstanding reviews']],
])('the policy %j, with strict %s, is breached by %j', async (reviewPolicy, strict, breached) => {
  const code = declare('weak', 'changed', 'open', 'by a model');
  const root = monorepo({ [ONE]: code, 'testing/audit.json': { reviewPolicy, areas: { a: ONE } } });
  const drawing = await draw(root);
  fillIn(drawing, 'weak', { verdict: 'weak' });
  fillIn(drawing, 'changed');
  fillIn(drawing, 'by a model', { labelledBy: 'model' });
  writeFiles(root, { [ONE]: code.replace('changed', 'renamed') });
  const { verdict, breaches } = await checkReviews(root, { strict });
  expect(breaches.map((text) => /has (.*), and/.exec(text)?.[1])).toEqual(breached);
  expect(verdict).toBe(breached.length > 0 ? 'failed' : 'passed');
});
