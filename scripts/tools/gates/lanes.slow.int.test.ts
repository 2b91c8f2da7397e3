// The gates on the evidence of whole lanes of the standard suites.
import { cpSync, existsSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { writeFiles } from '../../../drivers/testing/files.ts';
import { machine, platformCopy } from '../../testing/cli.ts';
import { TWIN } from '../../testing/ledger.ts';
import { checkout } from './testing/checkout.ts';

describe.runIf(process.platform !== 'win32')("the product-mock jobs' own steps", () => {
  // Each job has a checkout of its own, and this stands for the artifacts between them.
  const uploads = mkdtempSync(path.join(tmpdir(), 'uploads-'));
  afterAll(() => rmSync(uploads, { recursive: true }));

  test.each(['1', '2'])('pass in shard %s', async (shard) => {
    const { at, job } = checkout(ownFile('fixtures/reference-platform'));
    await job('pack');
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
    const { at, job } = checkout(ownFile('fixtures/reference-platform'));
    cpSync(uploads, at('shards'), { recursive: true });
    const verdict = () => job('verdict', { 'needs.product-mock.result': 'success' });
    const merged = await verdict();
    const report = (file: string) => at('e2e-results/product-mock-ubuntu', file);
    expect(merged.outcomes, merged.log).toMatchObject({ 'Merge the shards': 'success', upload: 'success' });
    const evidence = JSON.parse(readFileSync(report('evidence.json'), 'utf8'));
    expect(evidence).toMatchObject({ verdict: 'passed', partial: false });
    expect(existsSync(report('report/index.html'))).toBe(true);
    // The first test is of one shard, and the last of the other.
    expect(readFileSync(report('summary.html'), 'utf8')).toMatch(/2 shards[^]*happy path[^]*accessibility: /);

    rmSync(at('shards/windows-2'), { recursive: true });
    expect(await verdict()).toMatchObject({
      outcomes: { 'Merge the shards': 'failure', "Require every shard's job": 'skipped' },
      log: expect.stringContaining('product-mock/windows: Shard 2/2 left no evidence'),
    });
  });
});

test('a lane that fails only in its dispatch mode is run again, and the ledger takes both tries', async () => {
  const { cli } = machine();
  const { dir, config } = platformCopy();
  const file = path.join(dir, 'packages/harness-cli/cli.js');
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace("let text = '';", 'if (more.length > 0) process.exit(9);\n$&'),
  );
  const settings = JSON.parse(readFileSync(config, 'utf8'));
  settings.dispatch.modes = { own: { harness: { command: [...settings.dispatch.harness.command, 'more'] } } };
  writeFileSync(config, JSON.stringify(settings));
  const flags = ['--dispatch-mode', 'own', '--lane-id', TWIN, '--rerun', '--json', '--out', 'lanes/one'];
  const run = await cli(['run', '--config', config, ...flags, '--', '--grep=replay']);
  expect([run.exitCode, JSON.parse(run.stdout).failures[0].reproduce]).toEqual([
    1,
    expect.stringContaining('--dispatch-mode own'),
  ]);
  const { stdout } = await cli(['gate', 'ledger', 'lanes', '--ledger', 'ledger.jsonl', '--json']);
  const failed = { laneId: TWIN, verdict: 'failed', failures: [{ check: 'dispatch.agent', hard: false }] };
  expect(JSON.parse(stdout).added).toMatchObject([failed, failed]);
});
