import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { compiledFile } from '../../drivers/core/own-files.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { playwrightCli } from '../playwright.ts';
import { machine } from '../testing/cli.ts';
import { NO_LOADER, only, smallPlatform, spec } from '../testing/small-lane.ts';

const SPEC = spec(`
  const { CASE } = process.env;
  test('states', async ({ orchestrator }) => {
    const run = await orchestrator.createRun('one-task');
    if (CASE !== 'changed') await expect.soft(run).toHaveValidJournal({ endsIn: 'failed', timeout: 0 });
    await expect.soft(run).toHaveValidJournal({ endsIn: 'completed', timeout: 0 });
  });
  test('sums', () => {
    expect.soft(1 + 1).toBe(CASE === 'fixed' ? 2 : 3);
    if (CASE === 'changed') expect(2 + 2).toBe(5);
  });
  test.afterAll(() => {
    if (CASE === 'late') throw new Error('The hook broke.');
  });`);

test('a run passes once its failures are adopted, until one is new or gone', async () => {
  const { dir, config } = smallPlatform({ testDir: 'specs' });
  writeFiles(dir, { 'specs/a.spec.mjs': SPEC });
  const host = machine();
  const run = async (CASE: string, title: string, ...flags: string[]) => {
    const args = ['run', '--json', '--config', config, '--known-defects', 'my defects.json', ...flags];
    const { exitCode, stdout } = await host.cli([...args, ...only(title)], { ...NO_LOADER, CASE });
    return { exitCode, ...JSON.parse(stdout) };
  };

  expect(await run('', 's', '--adopt')).toMatchObject({
    exitCode: 0,
    tests: [{ status: 'known' }, { status: 'known' }],
    knownDefects: { added: 3 },
  });
  const adopted = readFileSync(path.join(host.cwd, 'my defects.json'), 'utf8');
  expect(await run('changed', 's')).toMatchObject({
    exitCode: 1,
    tests: [{ status: 'known' }, { status: 'failed' }],
    failures: [
      { test: 'sums', seen: expect.stringContaining('Expected: 5') },
      { stale: 'fixed', seen: expect.stringMatching(/^"states", journal\.state: .*failed.*\)$/) },
    ],
  });
  expect(await run('late', 'sums')).toMatchObject({
    exitCode: 1,
    failures: [{ message: expect.stringContaining('The hook broke.') }],
  });
  expect(readFileSync(path.join(host.cwd, 'my defects.json'), 'utf8')).toBe(adopted);
});

test('plain Playwright, with no reporter of ours, passes a known failure and fails once it is gone', async () => {
  const { dir, config } = smallPlatform({ testDir: 'specs', knownDefects: 'known.json' });
  const failure = 'expect(received).toBe(expected) <any> Expected: 3 Received: 2';
  const entry = { test: 'sums', failure, reason: 'Arithmetic.', owner: 'us', expires: '2999-01-01' };
  writeFiles(dir, {
    'specs/a.spec.mjs': SPEC,
    'known.json': JSON.stringify({ schemaVersion: 1, defects: [entry] }),
    'playwright.config.mjs': `import { playwrightConfig } from '${pathToFileURL(compiledFile('fixtures/config.js')).href}';
      export default await playwrightConfig(${JSON.stringify(config)});`,
  });
  const { env } = machine();
  const play = (CASE: string) =>
    execa(process.execPath, [playwrightCli(), 'test', '--reporter=list', ...only('sums').slice(1)], {
      cwd: dir,
      env: { ...env, ...NO_LOADER, CASE },
      reject: false,
    });
  expect(await play('')).toMatchObject({ exitCode: 0 });
  expect(await play('fixed')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('1 known defect no longer fails: remove it from known.json.'),
  });
});
