import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ownFile } from '../../../../drivers/core/own-files.ts';
import { writeFiles } from '../../../../drivers/testing/files.ts';
import { machine } from '../../../testing/cli.ts';
import { monorepo } from '../testing/repo.ts';
import { declare, draw, fillIn, listTitles, ONE } from '../testing/review.ts';

test('the commands draw a sample, report on it, and gate only on request', async () => {
  const { cli } = machine();
  const root = monorepo({ [ONE]: declare('a', 'b', 'c') });
  const drawn = await cli(['audit', 'sample', root, '--seed', '7', '--per-area', '2', '--json']);
  const sample = JSON.parse(drawn.stdout);
  expect(sample).toMatchObject({ schemaVersion: 1, seed: 7, forms: { written: 3, kept: 0 } });
  expect(drawn.stderr).toMatch(/not confirmed defects \(1\)\n.*two\.test\.ts:2 +No assertion/);

  const [first = '', ...others] = listTitles({ sample });
  fillIn({ sample, folder: sample.folder }, first);
  const [report, gate] = await Promise.all([
    cli(['audit', 'review', root]),
    cli(['audit', 'review', root, '--strict', '--json']),
  ]);
  expect([report.exitCode, gate.exitCode, JSON.parse(gate.stdout).verdict]).toEqual([0, 1, 'failed']);
  expect(report.stdout).toMatch(/^packages\/a +3 +2 +1 +1 +0 +0$/m);

  for (const title of others) fillIn({ sample, folder: sample.folder }, title);
  const done = await cli(['audit', 'review', root, '--strict']);
  expect(done.stdout).toMatch(
    /drawn from 4 tests.*nothing about any other test.*\nPASSED 3 of 3 drawn tests/,
  );
});

test.each([
  [['sample'], "'--seed <n>' not specified"],
  [['sample', '--seed', '1', '--per-area', '0'], '--per-area'],
  [['sample', '--seed', '1', '--area', 'x'], 'api=packages/api/**'],
  [['review', '--adopt'], '\'--adopt\' is an option of "audit" alone'],
])('audit %j is a usage error', async (args, why) => {
  const { exitCode, stderr } = await machine().cli(['audit', ...args]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(why)]);
});

const body = (suite: string) => `${suite}('s', () => {
  for (const n of [1, 2]) test(\`row \${n}\`, () => {});
  test('fails', () => { throw new Error('<no>'); });
  test.skip('skipped', () => {});
});`;
const RUNNERS = {
  Vitest: {
    code: body('describe'),
    args: 'vitest/vitest.mjs run --globals --reporter=json --reporter=junit --outputFile.json=r.json --outputFile.junit=r.xml',
  },
  Playwright: {
    code: `const { test } = require(${JSON.stringify(ownFile('node_modules/@playwright/test'))});\n${body('test.describe')}`,
    args: '@playwright/test/cli.js test --reporter=json,junit',
  },
};

test.each(Object.entries(RUNNERS))('both reports that %s really writes are read', async (_name, runner) => {
  const { cwd, env } = machine();
  writeFiles(cwd, { 'package.json': {}, 'src/a.test.js': runner.code });
  const [bin = '', ...args] = runner.args.split(' ');
  await execa(process.execPath, [ownFile('node_modules', bin), ...args], {
    cwd,
    env: { ...env, PLAYWRIGHT_JSON_OUTPUT_FILE: 'r.json', PLAYWRIGHT_JUNIT_OUTPUT_FILE: 'r.xml' },
    reject: false,
  });
  for (const report of ['r.json', 'r.xml']) {
    const { sample } = await draw(cwd, { report: [path.join(cwd, report)] });
    expect(listTitles({ sample }).sort(), report).toEqual(['s > fails', 's > row 1', 's > row 2']);
    expect(sample).toMatchObject({ areas: [{ neverRan: [{ title: 's > skipped' }] }], unmatched: [] });
  }
});
