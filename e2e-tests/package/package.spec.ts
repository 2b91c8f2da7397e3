import { cp, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { expect } from '@playwright/test';
import { listTree } from '../../drivers/core/files.ts';
import { ownFile, ownManifest } from '../../drivers/core/own-files.ts';
import { projectWith, sh, test } from './projects.ts';
import { followTutorial, type TutorialStep } from './tutorial.ts';

const tool = (name: string): string => ownFile('node_modules', '.bin', name);
const PASSED = /^PASSED (\d+) of \1 tests passed/m;

async function listFiles(project: string): Promise<string[]> {
  const entries = await listTree(
    path.join(project, 'node_modules/platform-e2e'),
    (dir) => dir === 'node_modules',
  );
  return entries.map((entry) => entry.path);
}

test('publint and arethetypeswrong find nothing', async ({ tarball }) => {
  expect(await sh(ownFile(), tool('publint'), 'run', '--strict', '--level=warning', tarball)).toContain(
    'All good',
  );
  expect(await sh(ownFile(), tool('attw'), '--no-definitely-typed', tarball)).toContain('No problems found');
});

test('from the tarball, the demo passes and init has its templates', async ({ fromTarball }) => {
  expect(await sh(fromTarball, 'npx', 'platform-e2e', 'run', '--demo')).toMatch(PASSED);
  expect(
    (await listFiles(fromTarball)).filter((file) => /\.test\.|\/testing\/|(?<!\.d)\.ts$/.test(file)),
  ).toEqual([]);
  const demo = 'node_modules/platform-e2e/fixtures/reference-platform';
  expect(await sh(fromTarball, 'npx', 'platform-e2e', 'init', demo, '--dry-run')).toContain('publish.yml');
});

for (const [type, module] of [
  ['module', 'nodenext'],
  ['commonjs', 'node16'],
] as const) {
  test(`a project of type ${type} merges our test and expect with its own, and type-checks`, async ({
    fromTarball,
  }) => {
    const dir = path.join(fromTarball, type);
    await cp(ownFile('examples/consumer'), dir, { recursive: true });
    // Under node16, TypeScript objects to the CommonJS declarations handing on ESM ones, and reads them all the same.
    const compilerOptions = {
      module,
      target: 'es2022',
      strict: true,
      noEmit: true,
      types: ['node'],
      skipLibCheck: type === 'commonjs',
    };
    await writeFile(path.join(dir, 'package.json'), JSON.stringify({ type }));
    await writeFile(path.join(dir, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
    await writeFile(
      path.join(dir, 'misuse.ts'),
      `import { test } from './fixtures.js';
      // @ts-expect-error Were the fixtures untyped, this would pass.
      test('', ({ orchestrator }) => orchestrator.createRun(1));`,
    );
    await sh(dir, tool('tsc'));

    const byUs = ['platform-e2e', 'run', '--', 'merged.spec.ts'];
    const output = await sh(
      dir,
      'npx',
      ...(type === 'module' ? byUs : ['playwright', 'test', 'merged.spec.ts']),
    );
    expect(output).toMatch(/^PASSED 1 of 1 /m);
  });
}

test('the drivers run without Playwright', async ({ fromTarball }) => {
  await cp(ownFile('examples/consumer'), path.join(fromTarball, 'script'), { recursive: true });
  expect(await sh(path.join(fromTarball, 'script'), process.execPath, 'script.mjs')).toBe('completed');
});

test('without its peer, as Yarn installs it, a run is blocked', async ({ scratch, tarball }) => {
  const dir = await projectWith(path.join(scratch, 'no-peer'), tarball, '--legacy-peer-deps');
  for (const command of ['run', 'prove', 'doctor'])
    await expect(sh(dir, 'npx', 'platform-e2e', command, '--demo')).rejects.toMatchObject({
      exitCode: 3,
      message: expect.stringMatching(
        /@playwright\/test is not installed\.\s+fix: +Add @playwright\/test@\^\d/,
      ),
    });
});

// The other tests get the newest Playwright that the range allows.
test('the oldest Playwright in the range of the peer runs a lane, under our command and its own', async ({
  scratch,
  tarball,
}) => {
  const oldest = ownManifest().peerDependencies['@playwright/test'].replace('^', '');
  const dir = await projectWith(path.join(scratch, 'oldest'), tarball, `@playwright/test@${oldest}`);
  expect(await sh(dir, 'npx', 'platform-e2e', 'doctor', '--demo')).toContain(`playwright  ${oldest}`);
  const some = ['--', '--grep=happy path'];
  expect(await sh(dir, 'npx', 'platform-e2e', 'run', '--demo', ...some)).toMatch(
    /^PASSED (\d+) of \1 selected /m,
  );
  const consumer = path.join(dir, 'consumer');
  await cp(ownFile('examples/consumer'), consumer, { recursive: true });
  await writeFile(path.join(consumer, 'package.json'), JSON.stringify({ type: 'commonjs' }));
  expect(await sh(consumer, 'npx', 'playwright', 'test', 'merged.spec.ts')).toMatch(/^PASSED 1 of 1 /m);
});

test('from a git URL, the same files arrive, and the demo passes', async ({ fromGit, fromTarball }) => {
  expect(await listFiles(fromGit)).toEqual(await listFiles(fromTarball));
  expect(await sh(fromGit, 'npx', 'platform-e2e', 'run', '--demo')).toMatch(PASSED);
});

const reader = test.extend<{ steps: TutorialStep[] }>({
  // No limit of its own: each command has one.
  steps: [
    async ({ scratch, tarball }, use) => use(await followTutorial(path.join(scratch, 'tutorial'), tarball)),
    { timeout: 0 },
  ],
});

reader('the tutorial finds its defect, and each command prints what the page shows', ({ steps }) => {
  for (const { command, exitCode, output, shown } of steps) {
    const isFinding = shown.some((line) => line.startsWith('FAILED'));
    expect(exitCode, `${command}\n${output}`).toBe(isFinding ? 1 : 0);
    for (const line of shown) expect(output, command).toContain(line);
  }
  expect(steps.slice(-2).map(({ exitCode }) => exitCode)).toEqual([1, 0]);
});
