// The shipped controls all run in `npm test`. These are the ways in which a proof does not hold.
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { pollUntil } from '../../../drivers/core/poll.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine, platformCopy } from '../../testing/cli.ts';

const own = (id: string, patch: object) => ({
  id,
  stage: 'install',
  checks: ['install.npm'],
  patches: [{ package: '@e2e-reference/sdk', file: 'index.js', ...patch }],
});

/** A fault that makes the harness CLI run this line first, and the tests that should see it. */
const inHarness = (id: string, pattern: string, line: string, find = 'const HELP') => ({
  ...own(id, { package: '@e2e-reference/harness-cli', file: 'cli.js', find, replace: `${line};\n${find}` }),
  stage: 'teardown',
  checks: ['teardown.files'],
  test: pattern,
});

const SPEC = `import { expect, test } from 'platform-e2e';
  for (const [bin, flag] of [['harness', '--help'], ['harness', '--version'], ['orchestrator', '--version']])
    test(bin + ' ' + flag, async ({ cli }) => expect((await cli.run(bin, [flag])).stdout).not.toBe(''));`;

/** The cheapest lane: an install from tarballs, and tests that need no browser. */
function smallPlatform() {
  const platform = platformCopy({
    install: { mode: 'tarball' },
    stages: ['install', 'teardown'],
    testDir: 'specs',
  });
  writeFiles(platform.dir, {
    'specs/bins.spec.js': SPEC,
    'specs/package.json': { type: 'module' },
    'specs/node_modules/.keep': '',
  });
  symlinkSync(ownFile(), path.join(platform.dir, 'specs/node_modules/platform-e2e'), 'junction');
  return platform;
}

function startProve(host: ReturnType<typeof machine>, faults: { id: string }[], config: string) {
  writeFiles(host.cwd, { 'my faults.json': { schemaVersion: 1, faults } });
  const flags = ['--json', '--config', config, '--faults', 'my faults.json', '--out', 'out'];
  // The spec is JavaScript, and a worker starts sooner without Playwright's loader.
  return host.cli(['prove', ...flags, '--only', ...faults.map(({ id }) => id)], { PW_DISABLE_TS_ESM: '1' });
}

async function prove(faults: { id: string }[], config: string, host = machine()) {
  const { exitCode, stdout } = await startProve(host, faults, config);
  await host.expectNothingLeft();
  return { exitCode, ...JSON.parse(stdout) };
}

const postinstall = (script: string) => ({
  file: 'package.json',
  merge: { scripts: { postinstall: script } },
});

test("a user's faults are caught, survive, fail elsewhere, do not apply or have no green baseline", async () => {
  const { dir, config } = smallPlatform();
  writeFiles(dir, { 'packages/orchestrator/cli.js': '#!/usr/bin/env node\n' });
  const litter = "(await import('node:fs')).writeFileSync(process.argv[2] + '.log', '')";
  const faults = [
    own('elsewhere', { remove: true }),
    own('outdated', { find: 'gone', replace: '' }),
    inHarness('litters', 'HARNESS', litter),
    // A pattern does not match the id of its fault.
    inHarness('no-such-test', 'no-such-test', litter),
    inHarness('harmless', 'HARNESS', ''),
    inHarness('outdated-too', 'HARNESS', '', 'gone'),
    inHarness('red-already', 'orchestrator', litter),
  ];
  const host = machine();
  const proof = await prove(faults, config, host);
  const unknown = (reason: string) => ({ status: 'unknown', reason: expect.stringContaining(reason) });
  expect(proof).toMatchObject({
    exitCode: 1,
    originalUntouched: true,
    controls: [
      { id: 'elsewhere', stage: 'install', ...unknown('install.pack failed instead') },
      unknown('does not apply'),
      { status: 'caught' },
      unknown('is not green'),
      { status: 'survived' },
      unknown('does not apply'),
      unknown('is not green'),
    ],
  });
  expect(proof.baselines).toContainEqual({
    name: 'no-such-test',
    verdict: 'failed',
    reason: expect.stringContaining('No test ran'),
  });
  // Its second test ran in a new worker, and its log holds no other control's test.
  const log = readFileSync(path.join(host.cwd, 'out/controls/litters/playwright.log'), 'utf8');
  expect(log.match(/^\w+: harness \S+/gm)).toEqual(['failed: harness --help', 'failed: harness --version']);
});

test.runIf(process.platform !== 'win32')(
  'Ctrl-C during a test judges nothing and leaves nothing',
  async () => {
    const host = machine();
    const flag = path.join(host.cwd, 'stuck');
    const { dir, config } = smallPlatform();
    const hang = `#!/usr/bin/env node
    (await import('node:fs')).writeFileSync(${JSON.stringify(flag)}, '');
    (await import('node:net')).createServer().listen(0, '127.0.0.1')`;
    writeFiles(dir, { 'packages/harness-cli/cli.js': hang });
    const running = startProve(host, [inHarness('any', 'harness --help', '')], config);
    await Promise.race([
      running,
      pollUntil({ reason: 'the baseline to hang', timeoutMs: 120_000 }, () => existsSync(flag)),
    ]);
    running.kill('SIGINT');
    const { exitCode, stdout } = await running;
    expect({ exitCode, ...JSON.parse(stdout) }).toMatchObject({
      exitCode: 130,
      baselines: [],
      controls: [{ status: 'unknown', reason: 'The run was interrupted.' }],
    });
    await host.expectNothingLeft();
  },
);

test('a fault that reaches the original fails the proof, though it was caught', async () => {
  const { dir, config } = smallPlatform();
  expect(
    await prove(
      [own('reaches-out', postinstall(`echo // >> "${dir}/packages/sdk/run.js" && exit 1`))],
      config,
    ),
  ).toMatchObject({
    exitCode: 1,
    originalUntouched: false,
    controls: [{ status: 'caught' }],
    failures: [{ message: expect.stringContaining('@e2e-reference/sdk/run.js (changed)') }],
  });
});

test('beside a known defect of the standard suites, one control is caught and one is masked', async () => {
  const { dir, config } = platformCopy({
    install: { mode: 'tarball' },
    stages: ['install', 'create', 'dispatch', 'journal', 'teardown'],
    knownDefects: 'known.json',
  });
  const title = 'errors: a process that throws fails the run';
  const failure = 'run:status calls a failed run created.';
  const defect = {
    test: title,
    check: 'journal.status',
    failure,
    reason: 'r',
    owner: 'o',
    expires: '2999-01-01',
  };
  const cli = readFileSync(path.join(dir, 'packages/orchestrator/cli.js'), 'utf8');
  writeFiles(dir, {
    'packages/orchestrator/cli.js': cli.replace('{ state, lastEvent', "{ state: 'created', lastEvent"),
    'known.json': { schemaVersion: 1, defects: [defect] },
  });
  const inSdk = (id: string, check: string, replace: string) => ({
    ...own(id, { file: 'iterate.js', find: '{ error: { name, message } }', replace }),
    stage: 'journal',
    checks: [check],
    test: title,
  });
  const faults = [
    inSdk('new', 'journal.state', "{ error: { name, message: 'Failed' } }"),
    inSdk('old', 'journal.status', '{ error: { message, name } }'),
  ];
  expect(await prove(faults, config)).toMatchObject({
    exitCode: 0,
    baselines: [{ verdict: 'passed', known: 1 }],
    controls: [{ id: 'new', status: 'caught' }],
    notApplicable: [{ id: 'old', reason: expect.stringContaining(failure) }],
  });
});

test('an unknown control is a usage error', async () => {
  expect(await machine().cli(['prove', '--demo', '--only', 'typo'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no control typo'),
  });
});
