import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { compiledFile } from '../../../drivers/core/own-files.ts';
import { decoyRegistry } from '../../../drivers/testing/decoy.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { machine, platformCopy } from '../../testing/cli.ts';
import { walk, workflow, type Step } from '../../testing/workflow.ts';
import { checkout } from './testing/checkout.ts';

interface Job {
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

test.runIf(process.platform !== 'win32')(
  "after a failed install, the steps that always run do not fetch a stranger's platform-e2e",
  async () => {
    const registry = await decoyRegistry();
    registry.publish('platform-e2e', {
      bin: { 'platform-e2e': 'cli.js' },
      contents: { 'cli.js': '#!/usr/bin/env node\n' },
    });
    const { cwd, home, env } = machine();
    // A runner has npm's defaults, and none of the settings that the npm around this test hands down.
    const inherited = Object.keys(process.env).filter((name) => /^npm_config_/i.test(name));
    const npm = {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      npm_config_registry: registry.url,
      npm_config_cache: home,
    };
    const { outcomes, log } = await walk('platform-e2e', 'pack', {
      cwd,
      env: { ...env, ...npm },
      context: {},
    });
    expect(outcomes).toEqual({ 'Pack once': 'failure', 'Scan for secrets': 'failure', upload: 'skipped' });
    expect(registry.requests.filter((path) => path.endsWith('.tgz'))).toEqual([]);
    expect(log).toContain('npx canceled due to missing packages');
  },
);

/** A lane with one test, of a platform that leaves a file in HOME. */
function litteringPlatform() {
  const { dir } = platformCopy({
    stages: ['install', 'create', 'teardown'],
    install: { mode: 'tarball' },
    testDir: 'specs',
    observer: undefined,
    consoleWeb: undefined,
  });
  return writeFiles(dir, {
    'packages/orchestrator/cli.js': `#!/usr/bin/env node\n(await import('node:fs')).writeFileSync(process.env.HOME + '/.litter', '')`,
    'specs/a.spec.mjs': `import { test } from ${JSON.stringify(pathToFileURL(compiledFile('fixtures/index.js')).href)};
      test('creates a run', ({ orchestrator }) => orchestrator.createRun('one-task'));`,
  });
}

test.runIf(process.platform !== 'win32')(
  'the product-mock jobs stop at a failing step, while the teardown check and the scan still run',
  async () => {
    // The real npx takes as long to start as most of these steps take to run.
    const bin = tempDir();
    writeFileSync(`${bin}/npx`, '#!/bin/sh\nshift\nPATH="node_modules/.bin:$PATH" exec "$@"\n', {
      mode: 0o755,
    });
    const { job } = checkout(litteringPlatform(), { PATH: `${bin}:${process.env.PATH}` });
    expect((await job('pack')).outcomes).toEqual({
      'Pack once': 'success',
      'Scan for secrets': 'success',
      upload: 'success',
    });

    const { outcomes, log } = await job('product-mock', { 'matrix.os': 'ubuntu', 'matrix.shard': '1' });
    expect(outcomes).toEqual({
      'Run the lane': 'failure',
      'Check the teardown': 'failure',
      'Scan for secrets': 'success',
      upload: 'success',
    });
    expect(log).toMatch(/teardown\.files +failed\n[^]*FAILED 1 file was left/);
  },
);
