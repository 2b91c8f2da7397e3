import { expect, test } from 'vitest';
import { writeFiles } from '../../drivers/testing/files.ts';
import { expectValidEvidence } from '../report/testing/runs.ts';
import { expectNoStackTrace, platformCopy, statuses } from '../testing/cli.ts';
import { inProcessMachine } from '../testing/in-process.ts';
import { published } from '../testing/registry.ts';

/** Every bin is started twice, so these tests leave out the packages that they do not look at. */
const SMALL = { consoleWeb: undefined, cluster: undefined };

async function smoke(args: string[], env = {}) {
  const host = inProcessMachine();
  const { exitCode, stdout, stderr } = await host.cli(['smoke', '--json', ...args], {
    PLATFORM_E2E_BROWSER: '/no/browser',
    ...env,
  });
  expectNoStackTrace(stderr);
  await host.expectNothingLeft();
  const evidence = JSON.parse(stdout);
  if (evidence.stages) expectValidEvidence(evidence);
  return {
    exitCode,
    ...evidence,
    install: evidence.stages?.[0],
    stages: evidence.stages && statuses(evidence),
  };
}

test('a published release passes without a browser or a checkout, and is blocked without a token', async () => {
  const { config, env } = await published(platformCopy(SMALL).config, { settings: SMALL });
  expect(await smoke(['--config', config, '--release', '1.0.0'], env)).toMatchObject({
    exitCode: 0,
    command: 'smoke',
    rehearsal: false,
    install: {
      release: '1.0.0',
      bins: { run: expect.arrayContaining(['harness', 'observer', 'orchestrator']) },
    },
    stages: {
      install: 'passed',
      create: 'passed',
      journal: 'passed',
      ui: 'not-applicable',
      teardown: 'passed',
    },
  });
  expect(await smoke(['--config', config])).toMatchObject({ exitCode: 3, verdict: 'blocked' });
});

test("every broken bin is named, a dependency's too, unless the config skips it", async () => {
  const { dir, config } = platformCopy({ ...SMALL, smoke: { skipBins: ['observer'] } });
  writeFiles(dir, {
    'packages/harness-cli/cli.js': '#!/usr/bin/env node\nimport "undeclared";',
    'packages/observer/cli.js': '#!/usr/bin/env node\nprocess.exit(1)',
    'packages/journal/package.json': {
      name: '@e2e-reference/journal',
      version: '1.0.0',
      type: 'module',
      bin: 'mute.js',
      exports: './index.js',
    },
    'packages/journal/mute.js': '#!/usr/bin/env node\n',
  });
  const result = await smoke(['--config', config, '--rehearse']);
  expect(result).toMatchObject({
    exitCode: 1,
    rehearsal: true,
    stages: { install: 'failed', journal: 'passed', teardown: 'passed' },
  });
  expect(result.failures).toMatchObject([
    {
      check: 'install.bins',
      message: expect.stringMatching(
        /"harness --version" of @e2e-reference\/harness-cli exited with 1: .*undeclared/,
      ),
      seen: expect.stringMatching(/"journal --help" of @e2e-reference\/journal printed nothing/),
    },
  ]);
  expect(result.failures[0].seen).not.toContain('observer');
});

test('a platform that only installs is asked for no run', async () => {
  const { config } = platformCopy({
    stages: ['install', 'teardown'],
    packages: ['@e2e-reference/orchestrator'],
    cluster: undefined,
  });
  expect(await smoke(['--config', config, '--rehearse'])).toMatchObject({
    exitCode: 0,
    stages: { install: 'passed', create: 'not-applicable', journal: 'not-applicable', teardown: 'passed' },
  });
});

test('a config with no registry is a usage error', async () => {
  expect(await smoke(['--config', platformCopy().config])).toMatchObject({
    exitCode: 2,
    failures: [{ message: expect.stringContaining('install.routed.registry: is needed') }],
  });
});
