import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { compiledFile, ownFile } from '../../drivers/core/own-files.ts';
import { writeFiles } from '../../drivers/testing/files.ts';
import { machine } from '../testing/cli.ts';
import { smallPlatform } from '../testing/small-lane.ts';

const example = (name: string) => readFileSync(ownFile('examples/consumer', name), 'utf8');

const FLAKY = `import { expect, test } from 'platform-e2e';
  test('flaky', ({}, info) => expect(info.retry).toBe(1));`;

test("the docs' examples run from a user's own folder, where a test that passes on a retry still fails the lane", async () => {
  const { dir, config } = smallPlatform({ testDir: 'specs' });
  const manifest = path.join(dir, 'packages/harness-cli/package.json');
  writeFileSync(
    manifest,
    JSON.stringify({
      ...JSON.parse(readFileSync(manifest, 'utf8')),
      bin: { harness: 'cli.js', 'my-agent': 'agent.js' },
    }),
  );
  writeFiles(dir, {
    // A platform that is an ACP agent.
    'packages/harness-cli/agent.js': `#!/usr/bin/env node
      process.argv.splice(1, 9, '', 'mock-agent', '--transcript', 'asks-first');
      await import('node:url').then((url) => import(url.pathToFileURL(${JSON.stringify(compiledFile('scripts/cli.js'))})));`,
    'specs/readme.spec.ts': example('dead-agent.spec.ts'),
    'specs/client.spec.ts': example('acp-client.spec.ts'),
    'specs/flaky.spec.ts': FLAKY,
    'specs/node_modules/.keep': '',
  });
  symlinkSync(ownFile(), path.join(dir, 'specs/node_modules/platform-e2e'), 'junction');

  const { exitCode, stdout } = await machine().cli([
    'run',
    '--json',
    '--config',
    config,
    '--',
    '--no-deps',
    '--retries=1',
    'spec.ts',
  ]);
  const { tests, failures } = JSON.parse(stdout);
  expect([exitCode, failures]).toMatchObject([1, [{ test: 'flaky', class: 'product-flake' }]]);
  expect(tests.filter(({ status }: { status: string }) => status === 'passed')).toHaveLength(3);
});
