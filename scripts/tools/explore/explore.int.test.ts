import { on } from 'node:events';
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { expectNoStackTrace, machine } from '../../testing/cli.ts';
import { only, smallPlatform } from '../../testing/small-lane.ts';
import type { ExploreResult, ReportedFinding } from './result.ts';

/** The reference platform, with each edit made once. */
function editedPlatform(edits: [file: string, find: string, replace: string][], settings: object = {}) {
  const platform = smallPlatform(settings);
  for (const [name, find, replace] of edits) {
    const file = path.join(platform.dir, 'packages', name);
    const text = readFileSync(file, 'utf8');
    expect(text).toContain(find);
    writeFileSync(file, text.replace(find, replace));
  }
  return platform;
}

async function explore(config: string, ...flags: string[]) {
  const host = machine();
  const { exitCode, stdout, stderr } = await host.cli(['explore', '--json', '--config', config, ...flags]);
  await host.expectNothingLeft();
  expect(stdout, stderr).not.toBe('');
  return { exitCode, ...(JSON.parse(stdout) as ExploreResult) };
}

const WRITES_IN_PLACE: [string, string, string][] = [
  ['journal/index.js', 'writeFileSync(`${file}.tmp`', 'writeFileSync(file'],
  ['journal/index.js', 'renameSync(`${file}.tmp`, file);', ''],
];

test('the reference platform survives all three kinds', async () => {
  expect(await explore(editedPlatform([]).config, '--seed=1', '--cases=40')).toMatchObject({
    exitCode: 0,
    schemaVersion: 1,
    verdict: 'passed',
    seed: 1,
    cases: 40,
    casesByKind: { programs: 18, crashes: 16, races: 6 },
    crashPoints: { tried: 16 },
    findings: [],
    warnings: [],
  });
});

test('a journal that is written in place is found, shown by its script, replayed and put on record', async () => {
  const { dir, config } = editedPlatform(WRITES_IN_PLACE);
  const flags = ['--seed=1', '--only=crashes', '--cases=20'];
  const found = await explore(config, ...flags);
  expect(found).toMatchObject({ exitCode: 1, verdict: 'failed' });
  const finding = found.findings.find(({ invariant }) => invariant === 'progress') as ReportedFinding;
  expect(finding).toMatchObject({
    kind: 'crashes',
    tasks: 1,
    message: expect.stringContaining('JSON input'),
  });

  if (process.platform !== 'win32') {
    const bin = tempDir();
    writeFiles(dir, { 'node_modules/.keep': '' });
    symlinkSync(path.join(dir, 'packages'), path.join(dir, 'node_modules/@e2e-reference'));
    symlinkSync(path.join(dir, 'packages/orchestrator/cli.js'), path.join(bin, 'orchestrator'));
    chmodSync(path.join(bin, 'orchestrator'), 0o755);
    const env = { PATH: `${bin}:${process.env.PATH}`, TMPDIR: tempDir() };
    const { stderr } = await execa('sh', [finding.repro.replace(/json$/, 'sh')], { env });
    expect(stderr).toContain('Unexpected end of JSON input');
  }

  const broken = editedPlatform(WRITES_IN_PLACE).config;
  expect(await explore(broken, '--replay', finding.repro)).toMatchObject({
    exitCode: 1,
    findings: [{ message: finding.message }],
  });
  expect(await explore(editedPlatform([]).config, '--replay', finding.repro)).toMatchObject({ exitCode: 0 });

  const known = await explore(broken, ...flags, '--known-defects', path.join(dir, 'known.json'), '--adopt');
  expect(known).toMatchObject({
    exitCode: 0,
    findings: found.findings.map(({ message }) => ({ message, known: true })),
  });
});

test('a defect of the sessions is found, and its saved conversation is a test of the lane', async () => {
  const consoleWeb = JSON.parse(
    readFileSync(ownFile('fixtures/reference-platform/platform.config.json'), 'utf8'),
  ).consoleWeb;
  const broken = editedPlatform([['console-web/session.js', "'allow_once'", "'allow_always'"]], {
    consoleWeb,
  });
  const { findings } = await explore(broken.config, '--sessions', '--seed=1', '--only=programs', '--cases=4');
  expect(findings).toMatchObject([{ invariant: 'asked', source: expect.stringMatching(/^1\. [^\n]*$/) }]);

  const saved = { 'saved-cases/allowed.json': readFileSync((findings[0] as ReportedFinding).repro) };
  const run = async ({ dir, config }: typeof broken) => {
    writeFiles(dir, saved);
    const { stdout } = await machine().cli([
      'run',
      '--json',
      '--config',
      config,
      ...only('saved case: allowed'),
    ]);
    return JSON.parse(stdout);
  };
  expect(await run(broken)).toMatchObject({
    verdict: 'failed',
    failures: [{ check: 'dispatch.saved-case', message: findings[0]?.message }],
  });
  expect(await run(editedPlatform([], { consoleWeb }))).toMatchObject({
    verdict: 'passed',
    tests: [{ status: 'passed' }],
  });
});

test('a lock that excludes nobody is found by a race', async () => {
  const { config } = editedPlatform([['journal/lock.js', 'isAlive(pid))', '!isAlive)']]);
  const { exitCode, findings } = await explore(config, '--seed=1', '--only=races', '--cases=24');
  expect(exitCode).toBe(1);
  expect(findings[0]).toMatchObject({ kind: 'races', message: expect.stringContaining('run at once') });
});

test('a command that never ends is one finding, and the search goes on beside it', async () => {
  const hang = "if (pending[0]?.kind === 'breakpoint') await new Promise(() => setInterval(() => {}, 1e6));";
  const { config } = editedPlatform([['orchestrator/cli.js', 'const waitsOn', `${hang} const waitsOn`]], {
    timeouts: { commandMs: 10_000 },
  });
  expect(await explore(config, '--seed=1', '--only=programs', '--cases=20')).toMatchObject({
    exitCode: 1,
    cases: 20,
    findings: [{ invariant: 'progress', tasks: 1, message: 'With an approval, a command never ends.' }],
  });
});

test('a platform whose writes cannot be seen is killed at moments, and the report says so', async () => {
  const { config } = editedPlatform([], { explore: { without: { loop: 'It is slow.' } } });
  const cli = path.join(path.dirname(config), 'packages/orchestrator/cli.js');
  // The real command runs without the probe, as one in another language would.
  writeFileSync(cli.replace(/js$/, 'real.js'), readFileSync(cli));
  writeFileSync(
    cli,
    `#!/usr/bin/env node
    import { spawnSync } from 'node:child_process';
    const env = { ...process.env, NODE_OPTIONS: '' };
    const args = [import.meta.filename.replace(/js$/, 'real.js'), ...process.argv.slice(2)];
    process.exitCode = spawnSync(process.execPath, args, { env, stdio: 'inherit' }).status;`,
  );
  expect(await explore(config, '--seed=1', '--only=crashes', '--cases=8')).toMatchObject({
    exitCode: 0,
    leftOut: { loop: 'It is slow.' },
    warnings: [expect.stringContaining('killed at seeded moments')],
  });
});

test.runIf(process.platform !== 'win32')('Ctrl-C reports what was found, and leaves nothing', async () => {
  const host = machine();
  const { config } = editedPlatform(WRITES_IN_PLACE);
  const running = host.cli(['explore', '--json', '--config', config, '--only=crashes', '--budget=600']);
  for await (const [chunk] of on(running.stderr, 'data')) if (String(chunk).includes('✗')) break;
  running.kill('SIGINT');
  const { exitCode, stdout } = await running;
  expect(exitCode).toBe(130);
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: 'failed',
    findings: expect.arrayContaining([expect.anything()]),
  });
  await host.expectNothingLeft();
});

test.each([
  [['--shard=1/2'], '--shard needs --seed.'],
  [['--shard=3/2', '--seed=1'], 'It must look like 1/3'],
  [['--cases=1', '--budget=1'], 'cannot be used with'],
  [['--replay=none.json'], 'none.json'],
  [['--replay', ownFile('package.json')], 'schemaVersion'],
])('%j is refused before anything is installed', async (flags, message) => {
  const { exitCode, all } = await machine().cli(['explore', '--demo', ...flags]);
  expect({ exitCode, all }).toEqual({ exitCode: 2, all: expect.stringContaining(message) });
  expectNoStackTrace(all);
});
