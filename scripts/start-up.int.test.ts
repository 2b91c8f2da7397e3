import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { compiledFile } from '../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../drivers/testing/files.ts';

/** The packages that our code imports, as a command starts and ends. */
async function packagesOf(...args: string[]) {
  const dir = tempDir();
  const log = path.join(dir, 'log');
  writeFiles(dir, {
    'register.mjs': "(await import('node:module')).register('./hooks.mjs', import.meta.url);",
    'hooks.mjs': `import { appendFileSync } from 'node:fs';
      export const load = (url, context, next) => (appendFileSync(${JSON.stringify(log)}, url + '\\n'), next(url, context));`,
  });
  const register = `--import=${pathToFileURL(path.join(dir, 'register.mjs')).href}`;
  await execa(process.execPath, [register, compiledFile('scripts/cli.js'), ...args], { input: '' });
  return [...new Set(readFileSync(log, 'utf8').match(/(?<=node_modules\/)(@[^/]+\/)?[^/]+/g))].sort();
}

test('--help and the mock agent load neither Verdaccio nor Playwright', async () => {
  expect(await packagesOf('--help')).toEqual(['commander']);
  expect(await packagesOf('mock-agent')).toEqual(['@agentclientprotocol/sdk', 'commander', 'zod']);
});
