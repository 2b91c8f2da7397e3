// The tests that depend on what npm does, again under npm 10, which logs and resolves in other ways than npm 11.
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { os } from '../../../drivers/core/os/index.ts';
import { ownFile } from '../../../drivers/core/own-files.ts';
import { locateNpm, readNpmVersion } from '../../../drivers/install/npm/locate.ts';
import { tempDir } from '../../../drivers/testing/files.ts';
import './leaks.int.test.ts';
import './routed.int.test.ts';
import './workspaces.int.test.ts';

beforeEach(() => {
  const cli = ownFile('.cache/npm-10/package/bin/npm-cli.js');
  expect(existsSync(cli), 'run "npm run setup:tests" first').toBe(true);
  const dir = tempDir();
  writeFileSync(path.join(dir, os.binFileName('npm')), os.shim([process.execPath, cli]), { mode: 0o755 });
  vi.stubEnv('PATH', [dir, process.env.PATH].join(path.delimiter));
  return vi.unstubAllEnvs;
});

test('the npm of these tests is npm 10', async () => {
  expect(await readNpmVersion(locateNpm())).toMatch(/^10\./);
});
