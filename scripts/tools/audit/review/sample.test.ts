import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { UsageError } from '../../../../drivers/core/errors.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../../../drivers/testing/files.ts';
import { monorepo } from '../testing/repo.ts';
import { declare, draw, fillIn, listTitles, ONE } from '../testing/review.ts';

const many = (count: number) => declare(...Array.from({ length: count }, (_, index) => `case ${index}`));

test('each workspace gives 20 tests, or all that it has, and the seed alone decides which', async () => {
  const root = monorepo({ [ONE]: many(50) });
  const { sample, folder } = await draw(root);
  expect(sample.areas.map(({ name, population, tests }) => [name, population, tests.length])).toEqual([
    ['packages/a', 50, 20],
    ['packages/b', 1, 1],
  ]);
  expect(JSON.parse(readFileSync(path.join(folder, 'sample.json'), 'utf8'))).toEqual(sample);
  expect(sample.seed).toBe(1);
  expect(new Set(sample.areas[0]?.tests.map(({ sourceHash }) => sourceHash)).size).toBe(20);

  const reversed = monorepo({ [ONE]: many(50).split('\n').reverse().join('\n') });
  expect(listTitles(await draw(reversed)).sort()).toEqual(listTitles({ sample }).sort());
  expect(listTitles(await draw(root, { seed: 2 }))).not.toEqual(listTitles({ sample }));
});

test('the same tests give the same sample, however their files are saved', async () => {
  const code = "test('café', () => {\n  expect(1).toBe(1);\n});\n";
  const [plain, ...others] = await Promise.all(
    Object.values(SAVED_AS).map(async (save) => (await draw(monorepo({ [ONE]: save(code) }))).sample),
  );
  expect(others).toEqual([plain, plain]);
});

test('the unit is the test case, under the titles of its suites', async () => {
  const code = `import { test as base } from '@playwright/test';
    const mine = base.extend({});
    describe('outer', () => { it('twice', () => {}); it('twice', () => {}); it.todo('planned'); });
    mine('extended', () => { mine.skip(isWindows, 'no'); /x/.test('y'); });
    test.each([1, 2])('row %s', () => {});`;
  const { sample } = await draw(monorepo({ [ONE]: code }));
  expect(sample.areas[0]?.tests.map(({ title, occurrence }) => [title, occurrence]).sort()).toEqual([
    ['extended', 1],
    ['outer > twice', 1],
    ['outer > twice', 2],
    ['row %s', 1],
  ]);
});

test('areas are named in the settings or by flags, and tests outside them are counted', async () => {
  const root = monorepo({ [ONE]: many(3), 'testing/audit.json': { areas: { first: 'packages/a' } } });
  expect((await draw(root)).sample).toMatchObject({
    areas: [{ name: 'first', population: 3 }],
    outsideAreas: 1,
  });
  expect((await draw(root, { area: [['second', '**/two.*']] })).sample).toMatchObject({
    areas: [{ name: 'second', population: 1 }],
    outsideAreas: 3,
  });
  await expect(draw(root, { area: [['typo', 'pakages/**']] })).rejects.toThrow('"typo" holds no test');
});

test('a file that does not parse is named, and a folder with no test is refused', async () => {
  const { sample } = await draw(monorepo({ [ONE]: 'test((' }));
  expect(sample.unparsed).toMatchObject([{ file: ONE }]);
  await expect(draw(writeFiles(tempDir(), { 'package.json': {} }))).rejects.toThrow('declares no test');
});

test('another draw removes blank forms, and never touches one that has an answer', async () => {
  const root = monorepo({ [ONE]: many(50) });
  const first = await draw(root);
  const form = fillIn(first, listTitles(first)[0] ?? '');
  const filled = readFileSync(form, 'utf8');
  const second = await draw(root, { seed: 2, perArea: 1 });
  expect(readFileSync(form, 'utf8')).toBe(filled);
  expect(readdirSync(first.folder).sort()).toEqual(
    [
      path.basename(form),
      ...second.sample.areas.flatMap(({ tests }) => tests.map((one) => one.form)),
      'sample.json',
    ].sort(),
  );
  expect((await draw(root)).forms).toEqual({ kept: 1, written: 20 });

  writeFileSync(form, `${filled}observes: [`);
  await expect(draw(root, { seed: 3 })).rejects.toThrow(path.basename(form));
  expect(JSON.parse(readFileSync(path.join(first.folder, 'sample.json'), 'utf8')).seed).toBe(1);
});

const CODE = `describe('s', () => {
  it('ran', () => {});
  it.skip('skipped', () => {});
  it('filtered out', () => {});
  it.each([1, 2])('row %s', () => {});
});`;
const RAN = ['ran', 'row 1', 'row 2', 'unknown'];
const REPORTS = {
  JUnit: `<testsuites><testsuite name="src/one.test.ts">
    ${RAN.map((name) => `<testcase classname="src/one.test.ts" name="s &gt; ${name}">\u001b[1m</testcase>`).join('')}
    <testcase classname="src/one.test.ts" name="s &gt; skipped"><skipped/></testcase></testsuite></testsuites>`,
  "Vitest's JSON": JSON.stringify({
    testResults: [
      {
        name: `C:\\runner\\${ONE.replaceAll('/', '\\')}`,
        assertionResults: [...RAN, 'skipped'].map((title) => ({
          ancestorTitles: ['s'],
          title,
          status: title === 'skipped' ? title : 'failed',
        })),
      },
    ],
  }),
  "Playwright's JSON": JSON.stringify({
    suites: [
      {
        title: 'one.test.ts',
        suites: [
          {
            title: 's',
            specs: [...RAN, 'ran', 'skipped'].map((title) => ({
              title,
              file: 'one.test.ts',
              tests: [{ results: [{ status: title === 'skipped' ? title : 'passed' }] }],
            })),
          },
        ],
      },
    ],
  }),
};

test.each(Object.entries(REPORTS))('with %s, only cases that ran are drawn', async (_format, text) => {
  for (const save of Object.values(SAVED_AS)) {
    const root = monorepo({ [ONE]: CODE, 'out/a report': save(text) });
    const { sample } = await draw(root, { report: [path.join(root, 'out/a report')] });
    expect(listTitles({ sample }).sort()).toEqual(['s > ran', 's > row 1', 's > row 2']);
    expect(sample.areas.flatMap(({ neverRan }) => neverRan.map(({ title }) => title))).toEqual([
      's > skipped',
      's > filtered out',
      'works',
    ]);
    expect(sample.unmatched).toMatchObject([{ report: 'out/a report', title: 's > unknown' }]);
  }
});

test.each([
  ['<testsuites>', 'not valid XML'],
  ['<html/>', 'is not a JUnit file'],
  ['{}', 'is not a report of a test runner'],
  ['{"testResults": 1}', 'testResults'],
  ['<testsuites/>', 'both ran and is declared'],
])('the report %s is refused', async (text, why) => {
  const root = monorepo({ report: text });
  const drawing = draw(root, { report: [path.join(root, 'report')] });
  await expect(drawing).rejects.toThrow(UsageError);
  await expect(drawing).rejects.toThrow(why);
});
