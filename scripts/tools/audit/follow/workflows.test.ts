import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { audit } from '../audit.ts';
import { gated, monorepo, PR, top, workflow } from '../testing/repo.ts';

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

test('a matrix may have 256 jobs after its exclusions, as on GitHub', async () => {
  const range = (length: number) => Array.from({ length }, (_, index) => index);
  const files = (matrix: object) => ({ [PR]: workflow(['npm test -w @s/a'], { strategy: { matrix } }) });
  const full = { x: range(17), y: range(16), exclude: [{ x: 0 }] };
  expect(await gated(files(full))).toBe('a');
  const huge = Object.fromEntries(range(7).map((axis) => [`x${axis}`, range(10)]));
  for (const matrix of [{ ...full, include: [{ x: 99 }] }, huge])
    await expect(gated(files(matrix))).rejects.toThrow(
      /ci\.yml:\d+: the matrix of "test" has more than 256 jobs/,
    );
});
