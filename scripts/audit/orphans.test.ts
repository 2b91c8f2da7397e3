import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { SAVED_AS } from '../../drivers/testing/files.ts';
import { audit } from './audit.ts';
import { manifest, monorepo, PR, TEST, workflow } from './testing/repo.ts';

/** The packages that the PR workflow gates: "a" in full, "a~" in part, "a?" perhaps. */
async function gated(files: Record<string, unknown>) {
  const { workspaces } = await audit(monorepo(files));
  const marks: Record<string, string> = { gated: '', partial: '~', unknown: '?' };
  return workspaces
    .filter(({ pr }) => pr.status in marks)
    .map(({ dir, pr }) => `${path.basename(dir)}${marks[pr.status]}`)
    .join(' ');
}

const top = (scripts: object) => ({ 'package.json': { name: 'top', workspaces: ['packages/*'], scripts } });

describe('a step', () => {
  const files = {
    ...top({
      'test:a': 'npm test -w @s/a',
      'test:b': 'npm run test --workspace=packages/b',
      echoes: 'echo "npm test --workspaces"',
      prehooked: 'npm run test:a',
      hooked: 'echo done',
      ping: 'npm run pong',
      pong: 'npm run ping && npm run test:b',
      grows: 'npm run grows -- more && npm run test:a',
      goeson: 'npm run test:a; npm run test:b',
    }),
    'packages/b/package.json': manifest('@s/b', {}, { dependencies: { '@s/a': '*' } }),
    'ci/one.sh': '#!/bin/bash\r\nset -e\r\ncd "$(dirname "$0")/../packages/$1"\r\nnpm test\r\necho done\r\n',
    'turbo.json': { tasks: { ci: { dependsOn: ['^build', 'test'] } } },
    'ci/loads.js': "import '../packages/b/src/two.test.ts';",
    'ci/finds.js': "for (const file of globSync('**/*.test.ts')) await import(file);",
    'ci/matches.js': 'if (/docs/.test(name)) require(name);',
    'ci/self.sh': 'bash ci/self.sh\nnpm test -w @s/a',
    'ci/any.js': "require('node:child_process').execSync(`npm test -w ${process.argv[2]}`);",
    'ci/knows.js':
      "import { execSync } from 'node:child_process';\nexecSync('npm test', { cwd: 'packages/b' });",
    'ci/checks.js':
      "import { execSync } from 'child_process';\nexecSync('npm pack');\nconsole.log('npm test');",
  };
  test.each([
    ['npm t -w @s/a', 'a'],
    ['npm run test --workspaces --if-present', 'a b'],
    ['npm -w packages test', 'a b'],
    ['npm --prefix packages/b test', 'b'],
    ['npm test --prefix "$GITHUB_WORKSPACE/packages/b"', 'b'],
    ['npm run build --workspaces', ''],
    ['npm run absent --workspaces --if-present', ''],
    ['npm run echoes', ''],
    ['# npm test -ws\ncat <<EOF\nnpm test -ws\nEOF', ''],
    ['npm run hooked', 'a'],
    ['npm run hooked --ignore-scripts', ''],
    ['npm run ping', 'b'],
    ['npm run grows', 'a'],
    ['npx run-p --max-parallel 2 "test:*"', 'a b'],
    ['npx concurrently -n x npm:test:b', 'b'],
    ['npm exec -w @s/a -- vitest run', 'a'],
    ['CI=1 npx --yes cross-env A=1 timeout 60 npx vitest@4 run packages/b', 'b'],
    ['node node_modules/vitest/vitest.mjs run --root packages/a', 'a'],
    ['pnpm -r test', 'a b'],
    ['pnpm --filter a run test', 'a'],
    ['pnpm test --filter @s/b', 'b'],
    ['pnpm --filter "@s/*" --filter "!@s/a" test', 'b'],
    ['pnpm -F @s/b... test', 'a b'],
    ['pnpm -F ...^@s/a test', 'b'],
    ['pnpm --filter ./packages/a exec vitest run', 'a'],
    ['pnpm -C packages/b test', 'b'],
    ['yarn workspace @s/a test', 'a'],
    ['yarn workspaces foreach -Apt --exclude @s/a run test', 'b'],
    ['yarn test:b', 'b'],
    ['npx turbo run build test --filter=@s/b', 'b'],
    ['npx turbo run build', ''],
    ['npx turbo ci', 'a b'],
    ['node ci/loads.js', 'b'],
    ['node ci/finds.js', 'a? b?'],
    ['node ci/matches.js', ''],
    ['cd /tmp/consumer && npm run test:a', ''],
    ['cd made && npm run test:a', 'a?'],
    ['for p in packages/*; do case $p in */b) continue;; esac; npm test -w $p; done', 'a'],
    ['npx lerna run test --scope @s/a', 'a'],
    ['npx nx run-many -t lint test', 'a b'],
    ['npx nx run b:test', 'b'],
    ['cd packages/a\nnpm test', 'a'],
    ['(cd packages/a && npm run build)\npushd packages/b\nnpm test\npopd', 'b'],
    ['for p in a b; do npm test -w "packages/$p"; done', 'a b'],
    ['for d in packages/*/; do [ "$d" = packages/a/ ] && continue; (cd "$d" && npm test); done', 'b'],
    ['all=(a)\nfor p in "${all[@]}"; do npm test -w @s/${p}; done', 'a'],
    ['for p in $(ls packages); do npm test -w packages/$p; done', 'a b'],
    ['one() { npm test -w "$1"; }\nnever() { npm test -ws; }\none @s/b', 'b'],
    ['./ci/one.sh a', 'a'],
    ['bash ci/self.sh', 'a'],
    ['bash -c "npm test -w @s/b"', 'b'],
    ['exit 0\nnpm test -ws', ''],
    ['if false; then npm test -w @s/a; else npm test -w @s/b; fi', 'b'],
    // A failure has to fail the step.
    ['npm test -w @s/a || true\nnpm test -w @s/b || { echo no; exit 1; }', 'b'],
    ['npm test -w @s/a | tee log\nset -o pipefail\nnpm test -w @s/b | tee log', 'b'],
    ['set +e\nnpm test -w @s/a\nnpm test -w @s/b', 'b'],
    ['set +e\nnpm test -w @s/a\nexit $?', 'a'],
    ['npm test -w @s/a && echo ok\necho more', ''],
    ['npm run goeson', 'b'],
    ['npm test -w @s/a || echo "tests failed"\nnpm test -w @s/b || { echo "exit code $?"; }', ''],
    ['if npm test -w @s/a; then echo ok; else echo failed; fi', ''],
    ['npm test -w @s/a || rc=1\necho done', ''],
    ['npm test -w @s/a || rc=1\n[ "$rc" -eq 0 ]', 'a'],
    ['npm test -w @s/a || echo "failed=true" >> $GITHUB_OUTPUT', 'a?'],
    ['set +e\nnpm test -w @s/a\necho "code $?"', ''],
    ['set +e\nnpm test -w @s/a\nnpm test -w @s/b\nexit $?', 'b'],
    ['npm test -w @s/a &\nwait', ''],
    ['npm test -w @s/a &\nwait $!', 'a'],
    ['until npm test -w @s/a; do break; done', ''],
    ['for i in 1 2; do npm test -w @s/a && exit 0; done; exit 1', 'a'],
    ['out=$(npm test -w @s/a)\ncommand npm test -w @s/b', 'a b'],
    ['go() { cd packages/a; }\ngo\nnpm test', 'a'],
    // A switch that only a run knows.
    ['if [ -n "$KEY" ]; then npm test -w @s/a; fi\nnpm test -w @s/b', 'a? b'],
    ['npm test -w @s/a\n[ -z "$KEY" ] && exit 0\nnpm test -w @s/b', 'a b?'],
    ['if [ -z "$KEY" ]; then exit 1; fi\nnpm test -w @s/b', 'b'],
    ['if [ "$OS" = Linux ]; then xvfb-run npm test -ws; else npm test -w @s/a; fi', 'a b?'],
    ['if [ "$GITHUB_EVENT_NAME" = push ]; then npm test -w @s/a; fi\n[ -n "$CI" ] && npm test -w @s/b', 'b'],
    ['npm test -ws -- --shard=1/2\nnpm test -w @s/b -- --shard=2/2', 'a? b'],
    ['npm test -w @s/a -- --maxConcurrency 2 --coverage true', 'a'],
    ['npx vitest related x.ts --root packages/a', 'a?'],
    // What cannot be followed taints what it names, and else everything.
    ['npm test -w "$(cat which)"', 'a? b?'],
    ['npm test -w ${{ steps.pick.outputs.name }}', 'a? b?'],
    ['npm run build -w "$WHICH"', ''],
    ['ls packages | xargs -I{} npm test -w packages/{}', 'a? b?'],
    ['node ci/any.js packages/a', 'a?'],
    ['node ci/any.js', 'a? b?'],
    ['node ci/any.js build', ''],
    ['node ci/knows.js', 'b?'],
    ['node ci/checks.js', ''],
    ['make test', 'a? b?'],
    ['cd packages/b && make check', 'b?'],
    [
      'make docs && test -f out && mkdir test && npx platform-e2e scan e2e-out && node dist/get-test-data.js',
      '',
    ],
    ['npm test -w @s/a -- -t smoke', 'a?'],
  ])('%j gates "%s"', async (run, expected) => {
    expect(await gated({ ...files, [PR]: workflow([run]) })).toBe(expected);
  });
});

describe('a workflow', () => {
  const each = ['npm test -w packages/${{ matrix.name }}'];
  const matrix = (value: unknown) => workflow(each, { strategy: { matrix: value } });
  const all = 'npm test -ws';
  const files = {
    '.github/actions/test/action.yml': stringify({
      inputs: { dir: { default: 'packages/a' } },
      runs: {
        using: 'composite',
        steps: [
          { run: 'npm test', 'working-directory': '${{ inputs.dir }}' },
          { uses: './.github/actions/test', with: { dir: '${{ inputs.dir }}' } },
        ],
      },
    }),
    '.github/workflows/called.yml': workflow(
      each,
      { strategy: { matrix: { name: '${{ fromJSON(inputs.names) }}' } } },
      { workflow_call: { inputs: { names: { type: 'string' } } } },
    ),
  };
  const jobs = (value: object) => stringify({ on: 'pull_request', jobs: value });
  test.each([
    ['on as a list', workflow([all], {}, ['push', 'pull_request']), 'a b'],
    ['on as a map', workflow([all], {}, { pull_request: null, schedule: [{ cron: '0 0 * * *' }] }), 'a b'],
    ['a push alone', workflow([all], {}, 'push'), ''],
    ['a closed PR', workflow([all], {}, { pull_request: { types: ['closed'] } }), ''],
    ['paths', workflow([all], {}, { pull_request: { paths: ['packages/a/**', '**.md'] } }), 'a'],
    ['paths-ignore', workflow([all], {}, { pull_request: { 'paths-ignore': ['packages/a/**'] } }), 'b'],
    ['working-directory', workflow([{ run: 'npm test', 'working-directory': 'packages/b' }]), 'b'],
    [
      'its default',
      workflow(['npm test'], { defaults: { run: { 'working-directory': './packages/a/' } } }),
      'a',
    ],
    [
      'a checkout in a folder',
      workflow([
        { uses: 'actions/checkout@v6', with: { path: 'src' } },
        { run: 'npm test', 'working-directory': 'src/packages/a' },
      ]),
      'a',
    ],
    ['env', workflow(['npm test -w $ONE -w ${{ env.TWO }}'], { env: { ONE: '@s/a', TWO: '@s/b' } }), 'a b'],
    ['a named shell', workflow([{ run: `${all} | tee log`, shell: 'bash' }]), 'a b'],
    ['if: false', workflow([{ run: all, if: false }]), ''],
    ['another event', workflow([all], { if: "${{ github.event_name == 'push' && success() }}" }), ''],
    ['the main branch', workflow([all], { if: "github.ref == 'refs/heads/main'" }), ''],
    ['no draft', workflow([all], { if: '!github.event.pull_request.draft' }), 'a b'],
    ['a label', workflow([all], { if: "contains(github.event.pull_request.labels.*.name, 'x')" }), 'a? b?'],
    ['a skipped need', jobs({ off: { if: false }, on: { needs: 'off', steps: [{ run: all }] } }), ''],
    ['no label', workflow([all], { if: "!contains(github.event.pull_request.labels.*.name, 'x')" }), 'a b'],
    ['a merged PR', workflow([all], { if: 'github.event.pull_request.merged == true' }), 'a? b?'],
    ['one author', workflow([all], { if: "github.actor == 'dependabot[bot]'" }), 'a? b?'],
    ['all but one author', workflow([all], { if: "github.actor != 'dependabot[bot]'" }), 'a b'],
    ['a manual input', workflow([all], { if: "github.event.inputs.full == 'true'" }), 'a? b?'],
    [
      'a need in doubt',
      jobs({ ask: { if: 'vars.ON' }, on: { needs: 'ask', steps: [{ run: all }] } }),
      'a? b?',
    ],
    [
      'a computed row',
      workflow([{ run: all, if: 'matrix.on' }], { strategy: { matrix: '${{ needs.a.outputs.b }}' } }),
      'a? b?',
    ],
    ['PowerShell', workflow(['npm test -w @s/a\nnpm test -w @s/b'], { 'runs-on': 'windows-latest' }), 'b'],
    ['a shell without -e', workflow([{ run: `${all}\necho done`, shell: 'bash {0}' }]), ''],
    [
      'a variable set anew',
      workflow(['echo "P=@s/b" >> $GITHUB_ENV', 'npm test -w $P'], { env: { P: '@s/a' } }),
      'a? b?',
    ],
    ['another repository', workflow([{ uses: 'actions/checkout@v6', with: { repository: 'x/y' } }, all]), ''],
    ["the PR's base", workflow([{ uses: 'actions/checkout@v6' }, all], {}, 'pull_request_target'), ''],
    [
      'an outcome read later',
      workflow([
        { id: 't', run: all, 'continue-on-error': true },
        { if: "steps.t.outcome == 'failure'", run: 'exit 1' },
      ]),
      'a? b?',
    ],
    ['continue-on-error', workflow([all], { 'continue-on-error': true }), ''],
    ['exclude', matrix({ name: ['a', 'b'], exclude: [{ name: 'a' }] }), 'b'],
    ['include', matrix({ name: ['a'], include: [{ name: 'b' }] }), 'a b'],
    ['a computed matrix', matrix('${{ fromJSON(needs.plan.outputs.matrix) }}'), 'a? b?'],
    [
      'a row that may fail',
      workflow(each, {
        'continue-on-error': '${{ matrix.soft || false }}',
        strategy: { matrix: { name: ['a', 'b'], include: [{ name: 'a', soft: true }] } },
      }),
      'b',
    ],
    ["an action's default", workflow([{ uses: './.github/actions/test' }]), 'a'],
    ["an action's input", workflow([{ uses: './.github/actions/test', with: { dir: 'packages/b' } }]), 'b'],
    ['a wrapping action', workflow([{ uses: 'some/retry@v3', with: { command: 'npm test -w @s/a' } }]), 'a'],
    [
      'a called workflow',
      jobs({ call: { uses: './.github/workflows/called.yml', with: { names: '["b"]' } } }),
      'b',
    ],
    ['a remote workflow', jobs({ call: { uses: 'org/repo/.github/workflows/test.yml@v1' } }), 'a? b?'],
    ['a call of itself', jobs({ call: { uses: `./${PR}` } }), ''],
  ])('with %s', async (_, text, expected) => {
    expect(await gated({ ...files, [PR]: text })).toBe(expected);
  });

  test('is a release by its trigger, its name or a step that publishes, unless one is named', async () => {
    const at = (name: string) => `.github/workflows/${name}.yml`;
    const root = monorepo({
      [at('tags')]: workflow([], {}, { push: { tags: ['v*'] } }),
      [at('ship')]: workflow(['npm publish'], {}, 'push'),
      [at('publish')]: workflow(
        [],
        { if: "github.event.workflow_run.conclusion == 'success'" },
        { workflow_run: { workflows: ['Main'] } },
      ),
      [at('main')]: `name: Main\n${workflow([], {}, 'push')}`,
      [at('release-check')]: workflow(['npm publish --dry-run'], {}, ['pull_request', 'workflow_dispatch']),
      ...top({ out: 'changeset publish' }),
      [at('via')]: workflow(['npm run out'], {}, 'push'),
      [at('says')]: workflow(['echo "next: npm publish"'], {}, { push: { tags: ['!**'] } }),
      [at('nightly')]: workflow([all], {}, 'workflow_dispatch'),
    });
    expect((await audit(root)).workflows.release).toEqual(
      ['publish', 'release', 'ship', 'tags', 'via', 'main'].map(at),
    );
    expect((await audit(root, { releaseWorkflow: ['nightly.yml'] })).findings).toEqual([]);
    expect((await audit(root, { releaseWorkflow: ['ship.yml'] })).findings[0]?.gates).toEqual(['release']);
    await expect(audit(root, { prWorkflow: ['no.yml'] })).rejects.toThrow(
      '"no.yml" is not in .github/workflows',
    );
  });
});

describe("a runner's patterns", () => {
  const tests = ['src/one.test.ts', 'src/deep/two.test.ts', 'e2e/three.spec.ts'];
  const vitest = (config: string) => ({
    'vitest.config.ts': `const root = path.join(__dirname, 'src');\nexport default defineConfig(${config});`,
  });
  const projects = vitest(
    `{ test: { projects: [{ test: { name: 'u', include: ['src/*.ts'] } }, { test: { name: 'e', dir: 'e2e' } }] } }`,
  );
  const playwright = {
    'playwright.config.ts': `export default { testDir: 'e2e', projects: [{ name: 'x', ...devices.x }, { name: 'y', testDir: 'src', testIgnore: /deep/ }] };`,
  };
  test.each([
    ['vitest run src/deep --reporter dot', {}, 'two'],
    ['vitest run "src/*.test.ts"', {}, ''],
    ['vitest run src/*.test.ts', {}, 'one'],
    ['vitest list', {}, ''],
    ['vitest', vitest(`{ root, test: { exclude: [...configDefaults.exclude, 'deep'] } }`), 'one'],
    [
      'vitest',
      {
        ...vitest(`mergeConfig(require('./base'), { test: { include: ['e2e/*'] } })`),
        'base.ts': "export default { test: { include: ['src/*'] } };",
      },
      'three one',
    ],
    ['vitest', vitest('{ test: { include: computed() } }'), 'three two one'],
    ['vitest', vitest("{ test: { exclude: process.env.CI ? ['e2e/**'] : [] } }"), 'two one'],
    ['vitest --typecheck.only', {}, ''],
    ['mocha', {}, ''],
    ['mocha', { '.mocharc.yml': 'spec: .' }, 'three two one'],
    ['mocha "src/**" --ignore "src/deep/**"', {}, 'one'],
    ['vitest', projects, 'three one'],
    ['vitest --project e', projects, 'three'],
    [
      'jest',
      {
        'jest.config.js':
          "module.exports = { roots: ['<rootDir>/src'], testPathIgnorePatterns: ['/deep/'] };",
      },
      'one',
    ],
    ['jest', { 'jest.config.json': { testMatch: ['<rootDir>/e2e/*.ts'] } }, 'three'],
    ['playwright test', playwright, 'three one'],
    ['playwright test --project=y', playwright, 'one'],
    ['playwright install', playwright, ''],
    ['node --test', {}, 'two one'],
    ['node --import tsx --test src/**/*.test.ts', {}, 'two'],
    ['tsx --test "src/**/*.test.ts"', {}, 'two one'],
    ['c8 -r lcov mocha -r tsx e2e', {}, 'three'],
  ])('of `%s` (%#)', async (command, configs, expected) => {
    const own = {
      ...Object.fromEntries(tests.map((file) => [file, ''])),
      ...configs,
      'package.json': manifest('@s/a', { test: command }),
    };
    const { findings } = await audit(
      monorepo(Object.fromEntries(Object.entries(own).map(([file, text]) => [`packages/a/${file}`, text]))),
    );
    const missed = findings.flatMap((finding) => finding.tests ?? []);
    const run = tests.toSorted().filter((file) => !missed.includes(`packages/a/${file}`));
    expect(run.map((file) => path.basename(file).split('.')[0]).join(' ')).toBe(expected);
  });
});

test('findings name their place, and reach outside the workspace globs', async () => {
  const { findings, workspaces } = await audit(
    monorepo({
      [PR]: workflow(['npm test -w @s/a || true', 'make -C packages/b test']),
      'packages/a/vitest.config.ts': "export default { test: { include: ['src/**'] } };",
      'packages/a/__tests__/stray.ts': TEST,
      'packages/a/__tests__/helper.ts': "export const shared = () => test('x', () => {});",
      'packages/a/__tests__/fixtures/broken/package.json': '{',
      'packages/a/node_modules/dep/its.test.js': TEST,
      'packages/bare/package.json': {},
      'apps/out/package.json': manifest('out'),
      'apps/out/it.spec.jsx': TEST,
    }),
  );
  expect(findings.map(({ kind, file, line, message }) => `${kind} ${file}:${line} ${message}`)).toEqual([
    'orphan apps/out/package.json:5 out (apps/out, outside the workspace globs): no PR or release workflow gates its 1 test file',
    'orphan packages/a/package.json:5 @s/a (packages/a): no PR or release workflow gates 1 of its 2 test files: __tests__/stray.ts',
    `orphan packages/a/package.json:5 @s/a (packages/a): no PR workflow gates 1 of its 2 test files: src/one.test.ts. ${PR}:5 runs it, but "|| true" hides its failure`,
    `unknown ${PR}:6 @s/b (packages/b): a PR workflow may run its 1 test file, but "make -C packages/b test" cannot be followed`,
    "never-picked packages/a/__tests__/stray.ts:1 no runner's patterns pick this file up (read: packages/a/vitest.config.ts)",
  ]);
  expect(workspaces.find(({ testFiles }) => testFiles === 0)?.dir).toBe('packages/bare');
});

test('tests that are compiled first are unknown, and a source folder may be named like output', async () => {
  const files = {
    'packages/a/package.json': manifest('@s/a', { test: 'tsc && node --test dist/*.test.js' }),
    'packages/b/build/left.test.js': TEST,
    'packages/build/package.json': manifest('@s/build'),
    'packages/build/src/coverage/it.test.ts': TEST,
  };
  expect(await gated(files)).toBe('a? b build');
  expect((await audit(monorepo(files))).workspaces.map(({ testFiles }) => testFiles)).toEqual([1, 1, 1]);
});

test('a step that leaves tags out does not gate the release that a tag starts', async () => {
  const steps = [
    { run: 'npm test -w @s/a', if: "!startsWith(github.ref, 'refs/tags/')" },
    { run: 'npm test -w @s/b', if: "startsWith(github.ref, 'refs/tags/b-')" },
  ];
  const release = workflow(steps, {}, { push: { tags: ['a-*', 'b-*'] } });
  const { workspaces } = await audit(monorepo({ '.github/workflows/release.yml': release }));
  expect(workspaces.map((row) => row.release.status)).toEqual(['unknown', 'gated']);
});

test('runBy holds only while what it names is gated', async () => {
  const files = (run: string) => ({
    [PR]: workflow([run]),
    'testing/audit.json': {
      runBy: { 'packages/a': 'make test', 'examples/*': 'packages/b/src/two.test.ts' },
    },
    'examples/c/package.json': { name: 'c' },
    'examples/c/it.spec.ts': TEST,
  });
  expect(await gated(files('make test -j2'))).toBe('c? a b?');
  expect(await gated(files('make test || true\nnpm test -w @s/b'))).toBe('c b');
});

test("pnpm's workspace file is read, with what it takes away", async () => {
  const files = { 'package.json': {}, 'pnpm-workspace.yaml': "packages: ['packages/**', '!packages/b']" };
  expect(await gated({ ...files, [PR]: workflow(['pnpm -r test']) })).toBe('a');
});

test.each(Object.entries(SAVED_AS))('files saved as %s read alike', async (_, save) => {
  const files = {
    [PR]: save(workflow(['cd packages/a\nnpm \\\n  test'])),
    'packages/a/package.json': save(JSON.stringify(manifest('@s/a'), null, 2)),
  };
  expect(await gated(files)).toBe('a');
});

test.each([
  [PR, 'on: push\njobs:\n  a: [1,\n  b: 2\n', /ci\.yml:4:3: not valid YAML/],
  [PR, 'on: push\njobs:\n  a: *none\n', /ci\.yml:3:6: not valid YAML/],
  [PR, 'on: push\njobs:\n  a:\n    steps: none\n', /ci\.yml:4: jobs\.a\.steps/],
  ['packages/a/package.json', '{\n  "name": a\n}', /a\/package\.json:2:11: not valid JSON/],
  ['packages/a/jest.config.json', '{\n  // fine\n  a }', /jest\.config\.json:3:3: not valid JSON/],
  ['testing/audit.json', '{\n\n  "ignored": []\n}', /audit\.json:3: ignored: unknown field/],
  ['testing/floors.json', '{\n  "a": { "testFiles": "3" }\n}', /floors\.json:2: a\.testFiles/],
])('a malformed %s gets its place (%#)', async (file, text, message) => {
  await expect(audit(monorepo({ [file]: text }))).rejects.toThrow(message);
});

test.skipIf(process.platform === 'win32')('a loop of links ends', async () => {
  const root = monorepo();
  symlinkSync('..', path.join(root, 'packages/a/up'));
  symlinkSync('.', path.join(root, 'packages/again'));
  symlinkSync('self.test.ts', path.join(root, 'packages/a/self.test.ts'));
  expect((await audit(root)).workspaces.map(({ testFiles, level }) => [testFiles, level])).toEqual([
    [1, 'L3 gated'],
    [1, 'L3 gated'],
  ]);
});
