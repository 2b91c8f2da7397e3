import { chmodSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { sweepProcesses } from '../core/sandbox/sweep.ts';
import { writeFiles } from '../testing/files.ts';
import { IDLE, testSandbox } from '../testing/sandbox.ts';
import { checkBins } from './bins.ts';

const script = (code: string) => `#!/usr/bin/env node\n${code}`;

async function start(bins: Record<string, string>, demand: 'answers' | 'starts', commandMs = 30_000) {
  const { sandbox, tempRoot, results } = await testSandbox();
  const installation = { prefix: sandbox.prefix, modules: path.join(sandbox.prefix, 'modules') };
  const bin = Object.fromEntries(Object.keys(bins).map((name) => [name, `${name}.js`]));
  const dir = writeFiles(path.join(installation.modules, '@acme/cli'), {
    'package.json': { name: '@acme/cli', version: '1.0.0', bin },
    ...Object.fromEntries(Object.entries(bins).map(([name, text]) => [`${name}.js`, text])),
  });
  for (const file of Object.values(bin)) chmodSync(path.join(dir, file), 0o755);
  const config = {
    scopes: ['@acme'],
    external: [],
    smoke: { skipBins: [] },
    timeouts: { commandMs, stopMs: 3000 },
  };
  await checkBins({ sandbox, installation, config }, demand).catch(() => undefined);
  expect(await sweepProcesses(tempRoot, tempRoot.root, { settleMs: 0, stopMs: 3000 })).toEqual({
    found: [],
    doubts: [],
  });
  return results[0];
}

test('servers that ignore the flag have started, also for a release, and are not left running', async () => {
  const daemon = `require('child_process').spawn(process.execPath, ['-e', ${JSON.stringify(IDLE)}], { detached: true, stdio: 'ignore' });`;
  const bins = {
    port: script(`process.on('SIGTERM', () => {}); ${daemon} ${IDLE}`),
    stdio: script('process.stdin.resume();'),
  };
  expect(await start(bins, 'answers')).toMatchObject({ note: '2 bins start', warnings: [] });
});

test('a bin that neither ends nor listens is ended, and named', async () => {
  const bins = { worker: script(`require('fs').watch('.');`) };
  expect(await start(bins, 'starts', 100)).toMatchObject({
    warnings: [expect.stringMatching(/: worker\.$/)],
  });
});

test('a lane lets a bin refuse the flag, and a release does not', async () => {
  const bins = { tool: script(`console.error('Usage: tool FILE'); process.exit(1);`) };
  expect(await start(bins, 'starts')).toMatchObject({ note: '1 bin starts' });
  expect((await start(bins, 'answers'))?.problem?.message).toContain(
    '"tool --version" of @acme/cli exited with 1',
  );
});

test('every bin that does not start is named, with its own error', async () => {
  const bins = { needy: script(`require('undeclared');`), bare: 'console.log(1);', mute: script('') };
  expect((await start(bins, 'starts'))?.problem).toMatchObject({
    message: `"needy --help" of @acme/cli exited with 1: "Error: Cannot find module 'undeclared'".`,
    seen: expect.stringMatching(
      /bare\.js does not begin with a "#!" line\n.*"mute --help" .* printed nothing$/,
    ),
    findings: ['needy', 'bare', 'mute'].map((name) => expect.stringContaining(`"${name} --help"`)),
  });
});
