import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { audit } from './audit.ts';
import { monorepo, PR, workflow } from './testing/repo.ts';

const FLOORS = 'testing/floors.json';
const lines = (covered: number, total: number) => ({ lines: { covered, total } });
const lcov = (file: string, ...hits: number[]) =>
  `SF:${file}\r\n${hits.map((hit, index) => `DA:${index + 1},${hit}\r\n`).join('')}end_of_record\r\n`;
const REPORTS = {
  'packages/a/src/a.ts': '',
  'packages/b/src/b.ts': '',
  'packages/a/coverage/coverage-summary.json': {
    total: lines(79, 100),
    '/other/machine/packages/a/src/a.ts': lines(79, 100),
  },
  // Two runs cover three of four lines. The test file and the other package do not count.
  'packages/b/lcov.info':
    lcov('src/b.ts', 1, 1, 0, 0) +
    lcov('src/b.ts', 0, 0, 1, 0) +
    lcov('src/two.test.ts', 1, 1) +
    lcov('../a/src/a.ts', 0),
};
const messages = async (root: string, flags = {}) =>
  (await audit(root, flags)).findings.map(({ line, message }) => `${line} ${message}`);

test('a package fails below its floors, and holds at them', async () => {
  const floors = {
    '@s/a': { testFiles: 2, lineCoveragePct: 79 },
    'packages/b': { testFiles: 1, lineCoveragePct: 76 },
    gone: {},
  };
  expect(await messages(monorepo({ ...REPORTS, [FLOORS]: floors }))).toEqual([
    '3 @s/a has 1 test file, below its floor of 2',
    '8 packages/b covers 75% of its lines, below its floor of 76% (packages/b/lcov.info)',
    '10 gone has a floor, but is no package of this repository',
  ]);
});

test('a report that is missing or cut short is no pass', async () => {
  const root = monorepo({ [FLOORS]: { '@s/a': { lineCoveragePct: 5 } } });
  expect(await messages(root)).toEqual([expect.stringContaining('has a coverage floor, but no report')]);
  expect(await messages(root, { coverage: false })).toEqual([]);
  writeFiles(root, { 'packages/a/lcov.info': 'SF:a.ts\nDA:1,1\n' });
  await expect(audit(root)).rejects.toThrow('packages/a/lcov.info:2: the report is cut short');
});

test("the root's report is shared out among the packages", async () => {
  const report = lcov('C:\\work\\packages\\a\\src\\a.ts', 1, 0) + lcov('packages/b/src/b.ts', 1, 1, 1, 1, 0);
  const root = monorepo({ ...REPORTS, 'out/all.info': report });
  const { workspaces } = await audit(root, { coverage: [path.join(root, 'out/all.info')] });
  expect(workspaces.map(({ lineCoveragePct }) => lineCoveragePct)).toEqual([50, 80]);
});

test('--update only raises, to a multiple of 5', async () => {
  const root = monorepo({ ...REPORTS, [FLOORS]: { '@s/b': { testFiles: 3, lineCoveragePct: 92 } } });
  expect((await audit(root, { update: true })).verdict).toBe('failed');
  expect(JSON.parse(readFileSync(path.join(root, FLOORS), 'utf8'))).toEqual({
    schemaVersion: 1,
    '@s/b': { testFiles: 3, lineCoveragePct: 92 },
    'packages/a': { testFiles: 1, lineCoveragePct: 75 },
  });
});

test('the table goes between its markers, and --check sees it drift', async () => {
  const around = (table: string) =>
    `\uFEFF# Ours\r\n<!-- audit:start -->\r\n${table}<!-- audit:end -->\r\nMore\n`;
  const root = monorepo({
    ...REPORTS,
    'M.md': around('old\r\n'),
    'plain.md': 'text',
    [FLOORS]: { '@s/a': { testFiles: 1, lineCoveragePct: 75 } },
  });
  const text = () => readFileSync(path.join(root, 'M.md'), 'utf8');
  const check = () => messages(root, { table: 'M.md', check: true });
  expect(await check()).toEqual([expect.stringMatching(/^3 the maturity table is out of date/)]);
  expect(text()).toBe(around('old\r\n'));
  await audit(root, { table: 'M.md' });
  const table = [
    '',
    '| Workspace  | Level    | Test files | PR    | Release | Floor       | Time breaches |',
    '| ---------- | -------- | ---------- | ----- | ------- | ----------- | ------------- |',
    '| packages/a | L4 held  | 1          | gated | gated   | 1 file, 75% | 0             |',
    '| packages/b | L3 gated | 1          | gated | gated   |             | 0             |',
    '\r\n',
  ];
  expect(text()).toBe(around(table.join('\r\n')));
  expect(await check()).toEqual([]);
  writeFiles(root, { [PR]: workflow(['npm test -w @s/a']) });
  expect((await check()).at(-1)).toMatch(/^7 the maturity table is out of date/);
  await expect(audit(root, { table: 'plain.md' })).rejects.toThrow('has no place for the table');
});
