import { existsSync } from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { tempDir, writeFiles } from '../../../drivers/testing/files.ts';
import { playwrightCli } from '../../playwright.ts';
import { BLOB_FOLDER } from '../../report/out-dir.ts';
import { mergeReports } from './lane-gates.ts';

async function runShard() {
  const library = JSON.stringify(ownFile('node_modules/@playwright/test'));
  const cwd = writeFiles(tempDir(), { 'a.spec.js': `require(${library}).test.skip('a', () => {});` });
  const env = { PLAYWRIGHT_BLOB_OUTPUT_DIR: path.join(cwd, BLOB_FOLDER) };
  await execa(process.execPath, [playwrightCli(), 'test', '--reporter=blob'], { cwd, env });
  return cwd;
}

test('shards that ran in different folders make one report', async () => {
  const out = tempDir();
  expect(await mergeReports([await runShard(), await runShard()], out)).toBeUndefined();
  expect(existsSync(path.join(out, 'report/index.html'))).toBe(true);
});

test('a blob that is no report is named by its error, and not by the end of a stack trace', async () => {
  const shard = writeFiles(tempDir(), { [`${BLOB_FOLDER}/report.zip`]: 'torn' });
  expect(await mergeReports([shard], tempDir())).toMatch(/^The blob reports could not be merged: Error: /);
});
