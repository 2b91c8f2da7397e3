import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { os } from '../../drivers/core/os/index.ts';
import { ownFile } from '../../drivers/core/own-files.ts';
import { locateNpm, readNpmVersion } from '../../drivers/install/npm/locate.ts';

export async function isNpm12Here() {
  return Number.parseInt(await readNpmVersion(locateNpm())) >= 12;
}

/** Every test of the file finds this npm on its PATH. */
export function useNpm(version: string) {
  beforeEach(() => {
    // The layout of npm on Windows: a shim, with npm in the node_modules beside it.
    const dir = ownFile('.cache', `npm-${version}`);
    const cli = path.join(dir, 'node_modules/npm/bin/npm-cli.js');
    expect(existsSync(cli), 'run "npm run setup:tests" first').toBe(true);
    const shim = path.join(dir, os.binFileName('npm'));
    if (!existsSync(shim)) writeFileSync(shim, os.shim(['node', cli]), { mode: 0o755 });
    vi.stubEnv('PATH', [dir, process.env.PATH].join(path.delimiter));
    return vi.unstubAllEnvs;
  });

  test(`the npm of these tests is ${version}`, async () => {
    expect(await readNpmVersion(locateNpm())).toBe(version);
  });
}
