import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { compiledFile, ownFile } from '../../../drivers/core/own-files.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine } from '../../testing/cli.ts';
import { walk, workflow, type Step } from '../../testing/workflow.ts';

interface Job {
  if?: string;
  'timeout-minutes': number;
  steps: Step[];
}

test.each(['platform-e2e', 'harness-matrix', 'publish'])(
  '%s.yml keeps the rules of every workflow',
  (name) => {
    const { on, permissions, concurrency, jobs } = workflow(name);
    expect([permissions, Boolean(concurrency.group), 'pull_request_target' in on]).toEqual([
      { contents: 'read' },
      true,
      false,
    ]);
    for (const [id, job] of Object.entries<Job>(jobs)) {
      expect(job['timeout-minutes'], id).toBeLessThanOrEqual(60);
      expect(
        job.steps.filter(({ run = '' }) => /\$\{\{|npm publish/.test(run)),
        id,
      ).toEqual([]);
      const forPullRequests =
        'pull_request' in on && !/event_name (!= 'pull_request'|== 'schedule')/.test(job.if ?? '');
      if (forPullRequests) expect(JSON.stringify(job), id).not.toMatch(/secrets\.|"write"|"environment"/);
      job.steps.forEach((step, index) => {
        if (!step.uses?.includes('upload-artifact')) return;
        expect([step.if, job.steps[index - 1]], id).toMatchObject([
          "always() && steps.scan.outcome == 'success'",
          { id: 'scan', if: 'always()' },
        ]);
      });
    }
  },
);

describe.runIf(process.platform !== 'win32')("the product-mock jobs' own steps", () => {
  /** A checkout with platform-e2e installed, after the pack job. */
  async function checkout(orchestrator?: string) {
    const host = machine();
    const platform = path.join(host.cwd, 'fixtures/reference-platform');
    cpSync(ownFile('fixtures/reference-platform'), platform, { recursive: true });
    if (orchestrator) writeFiles(platform, { 'packages/orchestrator/cli.js': orchestrator });
    writeFiles(host.cwd, { 'package.json': {}, 'node_modules/.bin/.keep': '' });
    writeFileSync(
      path.join(host.cwd, 'node_modules/.bin/platform-e2e'),
      os.shim([process.execPath, compiledFile('scripts/cli.js')]),
      { mode: 0o755 },
    );
    const job = (name: string, context = {}) =>
      walk('platform-e2e', name, {
        cwd: host.cwd,
        env: { ...host.env, npm_config_offline: 'true', GITHUB_STEP_SUMMARY: '' },
        context,
      });
    expect((await job('pack')).outcomes).toEqual({
      'Pack once': 'success',
      'Scan for secrets': 'success',
      upload: 'success',
    });
    return { at: (...parts: string[]) => path.join(host.cwd, ...parts), job };
  }

  // Each job has a checkout of its own, and this stands for the artifacts between them.
  const uploads = mkdtempSync(path.join(tmpdir(), 'uploads-'));
  afterAll(() => rmSync(uploads, { recursive: true }));

  test.each(['1', '2'])('pass in shard %s', async (shard) => {
    const { at, job } = await checkout();
    const { outcomes, log } = await job('product-mock', { 'matrix.os': 'ubuntu', 'matrix.shard': shard });
    expect(Object.values(outcomes), log).toEqual(['success', 'success', 'success', 'success']);
    renameSync(at('e2e-results'), path.join(uploads, `ubuntu-${shard}`));
    // Windows cannot run here, so its evidence is a copy.
    const evidence = readFileSync(path.join(uploads, `ubuntu-${shard}`, 'evidence.json'), 'utf8');
    writeFiles(uploads, {
      [`windows-${shard}/evidence.json`]: evidence.replace('product-mock/ubuntu', 'product-mock/windows'),
    });
  });

  test('merge those shards into one verdict, where a missing shard is no pass', async () => {
    const { at, job } = await checkout();
    cpSync(uploads, at('shards'), { recursive: true });
    const verdict = () => job('verdict', { 'needs.product-mock.result': 'success' });
    const merged = await verdict();
    expect(merged.outcomes, merged.log).toMatchObject({ 'Merge the shards': 'success', upload: 'success' });
    expect(
      JSON.parse(readFileSync(at('e2e-results/product-mock-ubuntu/evidence.json'), 'utf8')),
    ).toMatchObject({ verdict: 'passed', partial: false });
    expect(existsSync(at('e2e-results/product-mock-ubuntu/report/index.html'))).toBe(true);
    // The first test is of one shard, and the last of the other.
    expect(readFileSync(at('e2e-results/product-mock-ubuntu/summary.html'), 'utf8')).toMatch(
      /2 shards[^]*happy path[^]*accessibility: /,
    );

    rmSync(at('shards/windows-2'), { recursive: true });
    expect(await verdict()).toMatchObject({
      outcomes: { 'Merge the shards': 'failure', "Require every shard's job": 'skipped' },
      log: expect.stringContaining('product-mock/windows: Shard 2/2 left no evidence'),
    });
  });

  test('stop at a failing one, while the teardown check and the scan still run', async () => {
    const litter = `#!/usr/bin/env node\n(await import('node:fs')).writeFileSync(process.env.HOME + '/.litter', '')`;
    const { outcomes, log } = await (
      await checkout(litter)
    ).job('product-mock', { 'matrix.os': 'ubuntu', 'matrix.shard': '2' });
    expect(outcomes).toEqual({
      'Run the lane': 'failure',
      'Check the teardown': 'failure',
      'Scan for secrets': 'success',
      upload: 'success',
    });
    expect(log).toMatch(/teardown\.files +failed\n[^]*FAILED 1 file was left/);
  });
});
