import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ownFile } from '../../drivers/core/own-files.ts';
import { launch } from '../../drivers/index.ts';
import { SAVED_AS, tempDir, writeFiles } from '../../drivers/testing/files.ts';
import { commitAll } from '../../drivers/testing/monorepo.ts';
import { expectNoStackTrace, machine, statuses } from '../testing/cli.ts';

const NO_BROWSER = { PLATFORM_E2E_BROWSER: path.resolve('/no/such/browser') };
const GOLDEN = 'e2e/goldens/fan-out.yml';

/** A copy of an example, with this package installed in it. */
function example(name: string) {
  const [dir, host] = [tempDir(), machine()];
  cpSync(ownFile('examples', name), dir, { recursive: true });
  mkdirSync(path.join(dir, 'node_modules'));
  symlinkSync(ownFile(), path.join(dir, 'node_modules/platform-e2e'), 'junction');
  writeFiles(dir, { '.gitignore': 'node_modules\n' });
  const read = (file: string) => readFileSync(path.join(dir, file), 'utf8');
  const flags = ['--config', path.join(dir, 'platform.config.ts'), '--mode', 'tarball'];
  return {
    dir,
    read,
    edit(file: string, find: string, replace: string) {
      expect(read(file)).toContain(find);
      writeFileSync(path.join(dir, file), read(file).replace(find, replace));
    },
    cli: (args: string[], env = {}) => host.cli(['run', ...flags, ...args], { CI: undefined, ...env }),
    // The first test then installs, which saves a worker.
    async run(args: string[] = [], env = {}) {
      const { exitCode, stdout, all } = await this.cli(['--json', '--', '--no-deps', ...args], env);
      expectNoStackTrace(all);
      await host.expectNothingLeft();
      return { exitCode, ...JSON.parse(stdout) };
    },
  };
}

const failure = (check: string | undefined, message: RegExp) => ({
  ...(check && { check }),
  message: expect.stringMatching(message),
});

test('a CLI monorepo passes on install, its own test and teardown, with no browser', async () => {
  const evidence = await example('cli-monorepo').run([], NO_BROWSER);
  expect(evidence).toMatchObject({ exitCode: 0, partial: false, tests: [{ status: 'passed' }] });
  const absent = 'not-applicable';
  expect(Object.values(statuses(evidence))).toEqual(['passed', absent, absent, absent, absent, 'passed']);
  expect(evidence.stages[1].checks).toMatchObject([{ reason: '"stages" in the config leaves out create' }]);
});

test('a broken CLI goes red, and what needs a missing stage says so', async () => {
  const repo = example('cli-monorepo');
  repo.edit('packages/core/index.js', '.filter(Boolean)', '');
  repo.edit(
    'packages/cli/cli.js',
    'const [argument',
    "(await import('node:fs')).writeFileSync('.tally', '');\nconst [argument",
  );
  writeFiles(repo.dir, {
    'e2e/wrong.spec.ts': `import { test } from 'platform-e2e';
      import { platformSuites } from 'platform-e2e/suites';
      test('a', ({ orchestrator }) => {});
      test('b', ({ surfaces }) => {});
      platformSuites();`,
  });
  expect(await repo.run([], NO_BROWSER)).toMatchObject({
    exitCode: 1,
    failures: [
      failure(undefined, /toEqual/),
      failure('teardown.files', /project\/\.tally/),
      failure(undefined, /"orchestrator" needs the stage "create"/),
      failure(undefined, /needs the stage "ui"/),
      failure(undefined, /The standard suites do not apply/),
    ],
  });

  repo.edit('platform.config.ts', "testDir: 'e2e',", '');
  expect(await repo.cli([])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Set testDir') });
});

test('a platform with other verbs, a JSON Lines journal and its own UI passes every check that applies to it', async () => {
  const toy = example('toy-platform');
  writeFiles(toy.dir, { [GOLDEN]: SAVED_AS['BOM and CRLF'](toy.read(GOLDEN)) });
  const evidence = await toy.run();
  expect(evidence).toMatchObject({ exitCode: 0, partial: false, failures: [] });
  const checks = evidence.stages.slice(1, 5).flatMap((stage: { checks: object[] }) => stage.checks);
  // Its config is that of the first release, so it says nothing of what these ask of a UI.
  const unknown = ['port', 'list-status', 'new-run', 'recovery', 'damage', 'reject', 'comment'];
  expect(checks.filter(({ status }: { status: string }) => status !== 'passed')).toMatchObject(
    unknown.map((id) => ({
      id: `ui.${id}`,
      status: 'not-applicable',
      reason: expect.stringMatching(/^board: /),
    })),
  );
  expect(checks).toContainEqual({ id: 'journal.golden', status: 'passed', runs: 1 });
});

test('a broken toy goes red in its UI, its commands, its journal and its golden', async () => {
  const toy = example('toy-platform');
  toy.edit('packages/board/page.html', '...rows.reverse()', '...rows.slice(1).reverse()');
  toy.edit('packages/loom/flows.js', 'Name a fact', 'Invent a fact');
  toy.edit('packages/loom/cli.js', "'gave-up', { ask }", "'answered', { ask }");
  toy.edit(
    'packages/loom/log.js',
    "what === 'begun' ? 1",
    "what === 'begun' ? 1 + Number(fields.flow === 'approval')",
  );
  writeFiles(toy.dir, {
    // Failures that a matcher would wait out are looked for once.
    'e2e/broken.spec.ts': `import { expect, test } from 'platform-e2e';
      test('broken UI', async ({ orchestrator, ownSurfaces: { board } }) => {
        const run = await orchestrator.createRun('echo');
        await board.open(run);
        await expect(board).toMirrorJournal(run, { timeout: 0 });
      });
      test('broken post', async ({ orchestrator, agent }) => {
        await agent.dispatch(await orchestrator.createRun('one-task'), { transcript: 'dies-mid-turn' });
      });
      test('broken journal', async ({ orchestrator }) => {
        await expect(await orchestrator.createRun('approval')).toHaveValidJournal({ timeout: 0 });
      });
      test('broken golden', async ({ orchestrator }) => {
        const run = await orchestrator.createRun('echo');
        await expect(run).not.toMatchGolden('fan-out');
        await expect(run).toMatchGolden('absent');
      });`,
  });
  const golden = toy.read(GOLDEN);
  expect(await toy.run(['--grep', 'broken [UPJG]|replay:'])).toMatchObject({
    exitCode: 1,
    failures: [
      failure('ui.mirror', /board does not mirror the journal: event 1 \(begun\) is not on the page/),
      failure('dispatch.post', /The journal does not hold what was posted/),
      failure('journal.valid', /Event 2 stands where event 1 belongs/),
      failure('journal.golden', /There is no golden "absent"/),
      {
        ...failure('journal.golden', /differs from the golden "fan-out", first in event 2 \(asked\)/),
        seen: expect.stringMatching(
          /^- +text: Name a fact about cats\.\n\+ +text: Invent a fact about cats\.$/m,
        ),
      },
    ],
  });
  expect([toy.read(GOLDEN), existsSync(path.join(toy.dir, 'e2e/goldens/absent.yml'))]).toEqual([
    golden,
    false,
  ]);
});

test('without its UI the toy needs no browser; a golden is captured on request, and never in CI', async () => {
  const toy = example('toy-platform');
  const golden = toy.read(GOLDEN);
  rmSync(path.join(toy.dir, 'e2e/goldens'), { recursive: true });
  const stages = "stages: ['install', 'create', 'dispatch', 'journal', 'teardown']";
  toy.edit(
    'platform.config.ts',
    "goldens: { dir: 'e2e/goldens'",
    `${stages}, goldens: { dir: 'e2e/goldens', cutoff: 'HEAD'`,
  );
  const commit = commitAll(toy.dir);

  writeFiles(toy.dir, {
    'e2e/ci.spec.ts': `import { expect, test } from 'platform-e2e';
      test.afterEach(() => void delete process.env.CI);
      test('in CI', async ({ orchestrator }) => {
        const run = await orchestrator.createRun('echo');
        process.env.CI = 'true';
        await expect(expect(run).toMatchGolden('in-ci')).rejects.toThrow('not updated in CI');
      });`,
  });
  const evidence = await toy.run(['--update-snapshots'], NO_BROWSER);
  expect([evidence.exitCode, statuses(evidence)]).toMatchObject([
    0,
    { dispatch: 'passed', journal: 'passed', ui: 'not-applicable' },
  ]);
  expect(toy.read(GOLDEN)).toBe(golden);
  expect(readdirSync(path.join(toy.dir, 'e2e/goldens'))).toEqual(['fan-out.yml', 'manifest.json']);
  expect(JSON.parse(toy.read('e2e/goldens/manifest.json')).goldens['fan-out']).toMatchObject({
    commit,
    dirty: false,
  });
});

test('a golden that was captured after the cut-off is rejected', async () => {
  const toy = example('toy-platform');
  const cutoff = commitAll(toy.dir);
  toy.edit('platform.config.ts', "dir: 'e2e/goldens'", `dir: 'e2e/goldens', cutoff: '${cutoff}'`);
  const manifest = JSON.parse(toy.read('e2e/goldens/manifest.json'));
  manifest.goldens['fan-out'].commit = commitAll(toy.dir);
  writeFiles(toy.dir, { 'e2e/goldens/manifest.json': manifest });
  writeFiles(toy.dir, {
    'e2e/late.spec.ts': `import { expect, test } from 'platform-e2e';
      test('late', async ({ orchestrator }) => expect(await orchestrator.createRun('echo')).not.toMatchGolden('fan-out'));`,
  });
  expect(await toy.run(['late.spec'])).toMatchObject({
    exitCode: 2,
    failures: [failure('journal.golden', /is rejected: fan-out\.yml .* not an ancestor/)],
  });
});

test('a job queue with a driver of its own passes, with its own worker and none of the stock processes', async () => {
  const queue = example('job-queue');
  writeFiles(queue.dir, {
    'e2e/stock.spec.ts': "import { platformSuites } from 'platform-e2e/suites'; platformSuites();",
  });
  const evidence = await queue.run([], NO_BROWSER);
  expect(evidence).toMatchObject({
    exitCode: 0,
    partial: false,
    tests: [{ status: 'passed' }, { status: 'passed' }, { title: expect.stringMatching(/^bins: /) }],
  });
  expect(evidence.stages[2]).toMatchObject({ status: 'passed', via: 'driver', warnings: [] });
  expect(evidence.stages[3].checks).toContainEqual({ id: 'journal.replay', status: 'passed', runs: 1 });
});

test("a broken worker fails the dispatch, and a test's own mistakes are told as such", async () => {
  const queue = example('job-queue');
  queue.edit(
    'packages/jobq/worker.js',
    '  // On Windows',
    `if (prompt === 'throws') throw new Error('no worker');
     if (prompt === 'forgets') process.exit(0);
     if (prompt === 'invents') return { answer: { text: 'made up' } };
     // On Windows`,
  );
  queue.edit('packages/jobq/cli.js', 'answer: JSON.parse(rest.join())', 'answer: rest.join()');
  queue.edit('platform.config.ts', 'driver,', "driver, install: { mode: 'tarball' },");
  const failed: string[] = [];
  await using platform = await launch(path.join(queue.dir, 'platform.config.ts'), {
    onCheck: ({ id, problem }) => problem && failed.push(id),
  });
  const { orchestrator, agent } = platform;
  const job = (prompt = 'hi') => orchestrator.createRun('job', { inputs: [prompt] });
  const refused = (call: Promise<unknown>, message: string) => expect(call).rejects.toThrow(message);

  await refused(agent.dispatch(await job('throws')), 'jobq work exited with 1: "Error: no worker"');
  await refused(agent.dispatch(await job('forgets')), 'has ended, but the record holds no result');
  await refused(agent.dispatch(await job('invents')), 'The agent never got a prompt from the platform');
  const mangled = await job();
  await orchestrator.iterate(mangled);
  await refused(
    orchestrator.post(mangled, `${mangled.id}.1`, { status: 'ok', value: 7 }),
    'does not hold what was posted',
  );

  const run = await job();
  await refused(agent.start(run, { task: 'nope' }), 'The test chose the task nope');
  await agent.start(run);
  await refused(agent.start(run), 'has a turn already');
  await refused(orchestrator.post(run, `${run.id}.1`, 7 as never), 'orchestrator.post got no result');
  await refused(orchestrator.approve(run), 'needs the capability "approvals"');
  await refused(orchestrator.adoptRun('ghost'), 'has no job ghost');
  // The test's own mistakes are no failures of the platform.
  expect(failed).toEqual([
    'dispatch.agent',
    'dispatch.agent',
    'dispatch.agent',
    'dispatch.post',
    'create.run',
  ]);
});

test('a verdict says when the framework ran the agent, and names what would run a missing check', async () => {
  const queue = example('job-queue');
  writeFiles(queue.dir, {
    'e2e/driver.ts': queue.read('e2e/driver.ts').replace(/async dispatch\(.*?\n {8}},/s, ''),
    'e2e/jobs.spec.ts': `import { test } from 'platform-e2e';
      test('alone', async ({ orchestrator, agent }) => void (await agent.dispatch(await orchestrator.createRun('job', { inputs: ['hi'] }))));`,
  });
  const { exitCode, stdout } = await queue.cli(['--', '--no-deps'], NO_BROWSER);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^FAILED .*; the platform's own dispatch was not exercised$/m);
  expect(stdout).toContain('3 required checks never ran');
  expect(stdout).toContain('journal.replay, which expect(run).toReplayDeterministically() runs');
});
