// Start-up time is the time to load code, so these tests hold what is loaded.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { Controller } from '../drivers/agents/mock/controller.ts';
import { compiledFile, ownFile } from '../drivers/core/own-files.ts';
import { WHOLE_TURN } from '../drivers/testing/acp.ts';
import { tempDir, writeFiles } from '../drivers/testing/files.ts';

const cli = compiledFile('scripts/cli.js');

/** Runs a script to its end, and lists the packages and our own files that it imported or required. */
async function traceLoads(argv: string[], input = '') {
  const dir = tempDir();
  const log = path.join(dir, 'log');
  writeFiles(dir, {
    'preload.mjs': `import { appendFileSync } from 'node:fs';
      import { createRequire, register } from 'node:module';
      register('./hooks.mjs', import.meta.url);
      const required = () => Object.keys(createRequire(import.meta.url).cache);
      process.on('exit', () => appendFileSync(${JSON.stringify(log)}, required().join('\\n')));`,
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
      export const load = (url, context, next) => (appendFileSync(${JSON.stringify(log)}, url + '\\n'), next(url, context));`,
  });
  const preload = `--import=${pathToFileURL(path.join(dir, 'preload.mjs')).href}`;
  const { stdout } = await execa(process.execPath, [preload, ...argv], { input });
  const loaded = readFileSync(log, 'utf8').replaceAll('\\', '/');
  const find = (pattern: RegExp) => [...new Set(loaded.match(pattern))].sort();
  return { stdout, packages: find(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g), files: find(/(?<=\/dist\/).*/g) };
}

test('--help loads only Commander, and a command loads no other command', async () => {
  expect((await traceLoads([cli, '--help'])).packages).toEqual(['commander']);
  const { files } = await traceLoads([cli, 'scan', '--help']);
  expect(files.filter((file) => file.startsWith('scripts/cli/'))).toEqual(
    ['options', 'program', 'scan'].map((name) => `scripts/cli/${name}.js`),
  );
});

test('the mock agent plays a whole turn from one file, with no package', async () => {
  using controller = await Controller.listen();
  controller.openGates();
  const transcript = ownFile('fixtures/transcripts/every-update.json');
  for (const argv of [
    [cli, 'mock-agent'],
    [cli, 'mock-agent', '--transcript', transcript],
    [compiledFile('drivers/agents/mock/main.js'), String(controller.port), transcript],
  ]) {
    const { stdout, packages, files } = await traceLoads(argv, WHOLE_TURN.join('\n'));
    expect([stdout, packages]).toEqual([expect.stringContaining('end_turn'), []]);
    expect(files.length, files.join(' ')).toBeLessThanOrEqual(2);
  }
});
