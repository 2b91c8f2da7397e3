import { readFileSync } from 'node:fs';
import packlist from 'npm-packlist';
import { expect, test } from 'vitest';
import { ownFile } from '../drivers/core/own-files.ts';

const DEVELOPMENT_ONLY =
  /scripts\/dev\/|\/testing\/|\.test\.|e2e-tests\/(?!platform\/)[^/]+\/|(^|\/)(vitest|eslint)\.config|(?<!\.d)\.ts$/;

test('the package has the command and the standard suites, and no development code', async () => {
  const manifest = JSON.parse(readFileSync(ownFile('package.json'), 'utf8'));
  // The library with which "npm pack" chooses the files.
  const files = await packlist({
    path: ownFile(),
    package: manifest,
    isProjectRoot: true,
  });
  expect(files).toEqual(expect.arrayContaining(['dist/scripts/cli.js', 'dist/e2e-tests/platform/suites.js']));
  expect(files.filter((file) => DEVELOPMENT_ONLY.test(file))).toEqual([]);
});
